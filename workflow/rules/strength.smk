# One forest per set. The searches and the checks read its votes.


use rule _step as grow_forest with:
    output:
        wiring.path(layout.VOTES),
    log:
        wiring.log("grow_forest", layout.VOTES),


use rule _step as select_trees with:
    output:
        wiring.path(layout.SUBFORESTS),
    log:
        wiring.log("select_trees", layout.SUBFORESTS),


use rule _step as check_relation with:
    output:
        wiring.path(layout.RELATION),
    log:
        wiring.log("check_relation", layout.RELATION),


use rule _step as check_selection with:
    output:
        wiring.path(layout.SELECTION),
    log:
        wiring.log("check_selection", layout.SELECTION),
