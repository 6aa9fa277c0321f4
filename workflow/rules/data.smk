# Raw files become tables, splits and scalings, on the submit host: it has the network.


use rule _step as fetch with:
    output:
        wiring.path(layout.TABLE),
    log:
        wiring.log("fetch", layout.TABLE),
    localrule: True


use rule _step as split with:
    output:
        wiring.path(layout.SPLITS),
    log:
        wiring.log("split", layout.SPLITS),
    localrule: True


use rule _step as normalize with:
    output:
        wiring.path(layout.SCALING),
    log:
        wiring.log("normalize", layout.SCALING),
    localrule: True
