# Each job stores one method's predictions, for every setting, on one split or a batch of them.


use rule _step as train with:
    output:
        wiring.path(layout.PREDICTIONS),
    log:
        wiring.log("train", layout.PREDICTIONS),
