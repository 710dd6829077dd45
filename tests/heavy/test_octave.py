def test_the_matlab_example_in_octave(lab):
    lab("init", "external")
    shown = lab.shell("octave-cli", "--no-history", "--norc", "external.m")
    best = lab.json("best", file="external.json")
    assert "lower than at the start" in shown
    assert best["cost"]["mean"] < 0.5 * best["baseline"]["cost"]["mean"]
