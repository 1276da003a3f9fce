import matplotlib as mpl

from genesieve.plotting import new_figure, save_figure


def test_users_names_are_drawn_as_they_are_written(tmp_path):
    figure, axes = new_figure()
    axes.barh(["$tick_$", "plain"], [1, 1000], log=True, label="$legend_$")
    axes.set_title("$title$")
    axes.legend()
    with mpl.rc_context({"svg.fonttype": "none"}):
        save_figure(figure, [tmp_path / "figure.svg"])
    drawn = (tmp_path / "figure.svg").read_text()
    for name in ("$tick_$", "$legend_$", "$title$"):
        assert f">{name}</text>" in drawn
    assert "mathdefault{10^{2}}$</text>" not in drawn
