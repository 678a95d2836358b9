import sys

from hanoi_robot.files import shipped


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_makes_the_folder_and_lists_what_to_print(cli, tmp_path):
    folder = tmp_path / "new" / "parts"
    result = cli("parts", folder, "--rig", "mearm", "--paper", "Letter")
    assert result.status == 0
    assert "Warning" not in result.err
    assert result.err.endswith("hanoi-robot doctor --rig mearm\n")
    listed = [line.split()[:3] for line in result.out.splitlines()]
    assert {path for path, *_ in listed} == {str(path) for path in folder.iterdir()}
    assert [str(folder / "peg.stl"), "print", "3"] in listed
    assert b"/MediaBox [ 0 0 612 792 ]" in (folder / "template.pdf").read_bytes()


def test_it_can_be_run_again_but_replaces_other_files_only_by_force(cli, tmp_path):
    assert cli("parts", tmp_path).status == cli("parts", tmp_path).status == 0
    before = contents(tmp_path)
    refused = cli("parts", tmp_path, "--rig", "mearm")
    assert (refused.status, contents(tmp_path)) == (2, before)
    assert "--force" in refused.err
    forced = cli("parts", tmp_path, "--rig", "mearm", "--force")
    assert forced.status == 0
    assert contents(tmp_path)["peg.stl"] != before["peg.stl"]
    assert "does not need: disk-5.stl." in forced.err


def test_a_file_is_no_folder(cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = cli("parts", tmp_path / "notes")
    assert (result.status, contents(tmp_path)) == (2, {"notes": b"mine"})
    assert "Name a folder" in result.err


def test_a_bad_rig_leaves_no_folder(cli, tmp_path):
    assert cli("parts", tmp_path / "parts", "--rig", "bracio").status == 2
    assert not (tmp_path / "parts").exists()


def test_plinths_that_overlap_are_pointed_out(cli, tmp_path):
    text = (shipped("config") / "braccio.toml").read_text()
    (tmp_path / "wide.toml").write_text(
        text.replace("plinth_width_mm = 80", "plinth_width_mm = 99")
    )
    result = cli("parts", tmp_path / "parts", "--rig", tmp_path / "wide.toml")
    assert result.status == 0
    assert "plinth A and plinth B overlap" in result.err
    assert "plinth A and plinth C" not in result.err


def test_a_missing_library_gives_the_install_line(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "manifold3d", None)
    result = cli("parts", tmp_path / "parts")
    assert result.status == 2
    assert "needs manifold3d," in result.err
    assert 'pip install ".[parts]"' in result.err
