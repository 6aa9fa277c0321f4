import numpy as np

from ensemble_lab.data.digit_features import FEATURE_NAMES, density_features


def test_features_are_the_cell_means_of_the_image_enlarged_to_divide_evenly():
    images = np.random.default_rng(0).integers(256, size=(3, 28, 28), dtype=np.uint8)
    enlarged = images.repeat(2, axis=1).repeat(2, axis=2)
    means = [
        enlarged.reshape(3, grid, 56 // grid, grid, 56 // grid).mean(axis=(2, 4)).reshape(3, -1)
        for grid in (1, 2, 4, 8)
    ]
    np.testing.assert_array_equal(density_features(images), np.hstack(means))


def test_a_pixel_on_an_edge_is_shared_by_the_cells_named_for_its_place():
    image = np.zeros((1, 28, 28), dtype=np.uint8)
    image[0, 0, 3] = 49
    features = dict(zip(FEATURE_NAMES, density_features(image)[0], strict=True))
    finest = {name: value for name, value in features.items() if value and "grid8" in name}
    assert finest == {"grid8_row1_column1": 2, "grid8_row1_column2": 2}
