"""The module of each public name. Keys follow a user's imports through it."""

MODULES = {
    "ECOCClassifier": "ensemble_lab.models.ecoc",
    "ExtraTreesClassifier": "ensemble_lab.models.forest",
    "ForestRIClassifier": "ensemble_lab.models.forest",
    "GuidedForestClassifier": "ensemble_lab.models.forest",
    "LMNetClassifier": "ensemble_lab.models.network",
    "bias_variance": "ensemble_lab.studies.comparison.bias_variance",
    "csep_weights": "ensemble_lab.models.csep",
    "load_dataset": "ensemble_lab.data.load",
    "load_model": "ensemble_lab.studies.comparison.kept.model_file",
    "select_trees": "ensemble_lab.studies.strength.search",
    "strength_correlation": "ensemble_lab.studies.strength.measures",
}
