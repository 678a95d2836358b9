import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.loading import shipped_rigs
from testbed.rigs import shipped


@pytest.mark.parametrize("name", shipped_rigs())
def test_init_copies_a_rig_with_its_comments_under_a_name_of_its_own(cli, tmp_path, name):
    path = tmp_path / "my arm (2).toml"
    assert cli("init", path, "--rig", name).status == 0
    assert load_rig(path) == shipped(name).but(name="my-arm-2")
    assert "assumed" in path.read_text()


def test_init_never_overwrites(cli, tmp_path):
    (path := tmp_path / "rig.toml").write_text("mine")
    result = cli("init", path)
    assert (result.status, path.read_text()) == (2, "mine")
    assert "already exists" in result.err


def test_init_refuses_an_unknown_rig_or_folder(cli, tmp_path):
    result = cli("init", tmp_path / "rig.toml", "--rig", "mearn")
    assert result.status == 2
    assert "Did you mean mearm?" in result.err
    assert cli("init", tmp_path / "no" / "rig.toml").status == 2
    assert list(tmp_path.iterdir()) == []
