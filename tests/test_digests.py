from ensemble_lab.keys import imported_modules, source_digest


def test_source_is_identified_by_what_it_does():
    plain = source_digest(b"def f(x):\n    return x + 1")
    assert source_digest(b'"""Doc."""\ndef f( x ):\n  "Doc."\n  return (x+1)  # why') == plain
    assert source_digest(b"def f(x):\n    return x + 2") != plain


def test_a_digest_is_the_same_in_every_version_of_python():
    assert source_digest(b"def f(x): return f'{x!r} {\"a\"}'") == "9f50255b2bff"


def test_training_depends_on_its_own_models_and_on_no_later_stage():
    ecoc, forest = imported_modules("steps.train_ecoc"), imported_modules("steps.train_forest")
    assert "models.kernel" in ecoc - forest
    assert "models.forest" in forest - ecoc
    searches = imported_modules("steps.select_trees", "steps.check_selection")
    assert "strength.kernel" in searches
    assert not [m for m in ecoc | forest | searches if m.startswith(("report.", "plan."))]
