"""Training keeps sides, validation data and users' files apart. These need the `train` extra."""

import shutil
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from toys import TINY, edited, write_coco, write_named

torch = pytest.importorskip("torch")

from synthrender import SynthrenderError  # noqa: E402
from synthrender.cli import detectors as detector_commands  # noqa: E402
from synthrender.dataset.exports.skeletons import AP10K  # noqa: E402
from synthrender.train import cores, evaluate, export_onnx, train  # noqa: E402
from synthrender.train.batches import Batches  # noqa: E402
from synthrender.train.detector import load_detector  # noqa: E402

QUICK = TINY | {"width": 8, "epochs": 1}
TUNE = {"epochs": 1, "progress": False, "device": "cpu"}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_coco(tmp_path_factory.mktemp("numbered"), 4, list("1234"))


@pytest.fixture(scope="module")
def model(data):
    train(data, path := data.with_name("model.pt"), pairs=[("3", "4")], **QUICK)
    return path


@pytest.fixture
def twins(monkeypatch):
    """What each set of each run is mirrored by."""
    used, start = [], Batches.__init__

    def noting(batches, sets, *arguments):
        used.extend(None if each.twins is None else each.twins.tolist() for each in sets)
        start(batches, sets, *arguments)

    monkeypatch.setattr(Batches, "__init__", noting)
    return used


def stop_at(step, monkeypatch):
    fetch = Batches.__getitem__

    def interrupted(batches, own):
        if own == step:
            raise KeyboardInterrupt
        return fetch(batches, own)

    monkeypatch.setattr(Batches, "__getitem__", interrupted)


def test_stated_pairs_outlive_the_run_and_doubt_stops_mirroring(data, model, twins, tmp_path):
    train(data, tmp_path / "tuned.pt", start_from=model, **TUNE)
    assert twins == [[0, 1, 3, 2]] and load_detector(tmp_path / "tuned.pt").pairs == [("3", "4")]
    with pytest.raises(SynthrenderError, match="another choice of pairs"):
        train(data, model, **QUICK)

    sure = write_named(tmp_path / "sure", ["eyeL", "eyeR"])
    unsure = write_named(tmp_path / "unsure", ["eyeL", "eyeR", "paw1", "paw2"])
    with pytest.warns(UserWarning, match="not mirrored.*eyeL/eyeR.*paw1, paw2.*--pair"):
        train([sure, unsure], tmp_path / "both.pt", **QUICK)
    assert twins[1:] == [[1, 0, -1, -1], None]


def test_training_data_does_not_pass_for_validation_data(data, model, tmp_path):
    moved = shutil.copytree(data.parent, tmp_path / "moved") / data.name
    with pytest.raises(SynthrenderError, match="only training data"):
        train(data, tmp_path / "new.pt", val=moved, **QUICK)
    with pytest.warns(UserWarning, match="3 of the 4 subjects"):
        assert train(data, tmp_path / "new.pt", limit=3, val=moved, **QUICK)["val"]["subjects"] == 1

    others = write_coco(tmp_path / "others", 2, list("1234"), seed=1)
    with pytest.raises(SynthrenderError, match="only training data"):
        train(others, tmp_path / "tuned.pt", start_from=model, val=moved, **TUNE)
    with pytest.warns(UserWarning, match="trained on 4 of the 4"):
        assert evaluate(model, moved)["trained_on"] == 4
    assert evaluate(model, others)["trained_on"] == 0


def test_ap10k_trains_beside_renders_by_meaning(dogs, tmp_path):
    real = write_named(tmp_path / "real", AP10K)
    train(real, tmp_path / "mixed.pt", mix=dogs, fraction=0.1, **QUICK)
    names = load_detector(tmp_path / "mixed.pt").names
    assert names[:7] == ["left_eye", "right_eye", "nose", "neck", "tail_root", "left_elbow", "left_carpus"]
    assert "left_shoulder" not in names and len(set(names)) == len(names)


def test_only_our_own_files_are_replaced_and_never_an_input(data, model, tmp_path):
    photo, foreign, onnx = data.parent / "images/0.png", tmp_path / "theirs.pt", tmp_path / "theirs.onnx"
    torch.save({"weights": torch.ones(3)}, foreign)
    onnx.write_bytes(b"theirs")
    before = {path: path.read_bytes() for path in (data, photo, foreign, onnx, model)}
    for path in (data, photo, foreign):
        with pytest.raises(SynthrenderError, match="not replaced"):
            train(data, path, overwrite=True, **QUICK)
    with pytest.raises(SynthrenderError, match="model of --from"):
        train(data, model.parent / "images" / ".." / model.name, start_from=model, overwrite=True, **TUNE)
    with pytest.raises(SynthrenderError, match="not replaced"):
        export_onnx(model, onnx, overwrite=True)
    result = CliRunner().invoke(detector_commands.evaluate, [str(model), str(data), "--plot", str(photo)])
    assert "no record of writing it" in str(result.exception)
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.filterwarnings("ignore:the model was trained on")
def test_the_plot_replaces_itself_but_no_other_file(data, model, tmp_path):
    arguments, plot = [str(shutil.copy(model, tmp_path / "m.pt")), str(data)], tmp_path / "m.pt.pck.png"
    for _ in range(2):
        assert "The curve is in" in CliRunner().invoke(detector_commands.evaluate, arguments).output
    plot.write_bytes(b"edited")
    result = CliRunner().invoke(detector_commands.evaluate, arguments)
    assert result.exit_code == 0 and "4 of them trained on" in result.output and "--plot" in result.output
    assert plot.read_bytes() == b"edited"


@pytest.mark.parametrize(
    ("step", "overwrite", "advice"),
    [(1, True, "command without --overwrite"), (1, False, "command again to finish"), (0, True, "is as it was")],
)
def test_the_advice_after_a_stop_keeps_the_checkpoint(data, model, tmp_path, monkeypatch, step, overwrite, advice):
    path = shutil.copy(model, tmp_path / "m.pt") if overwrite else tmp_path / "m.pt"
    stop_at(step, monkeypatch)
    with pytest.raises(KeyboardInterrupt) as stop:
        train(data, path, overwrite=overwrite, **QUICK | {"epochs": 2})
    assert advice in stop.value.__notes__[0]
    assert (path.read_bytes() == model.read_bytes()) == (step == 0)


def test_a_checkpoint_of_0_2_0_resumes_or_says_why_not(tmp_path, monkeypatch):
    data, path = write_coco(tmp_path, 2), tmp_path / "old.pt"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(1, patch)
        train(data, path, **QUICK | {"epochs": 2})
    saved = torch.load(path)
    del saved["pairs"], saved["seen"], saved["training"]["request"]["pairs"]
    torch.save(saved, path)
    assert evaluate(path, data)["trained_on"] is None

    unshifted = edited(write_coco(tmp_path / "b", 2), lambda file: file.update(info={"description": "synthrender x"}))
    with pytest.raises(SynthrenderError, match=r"0\.2\.0.*--from"):
        train(unshifted, path, **QUICK | {"epochs": 2})
    assert train(data, path, **QUICK | {"epochs": 2})["epochs"] == 2


@pytest.mark.parametrize(("count", "busy", "spare"), [(2, 0, 2), (2, 0.2, 2), (2, 0.5, 1), (2, 2, 1), (16, 2.9, 13)])
def test_threads_yield_to_other_programs_and_come_back(monkeypatch, count, busy, spare):
    usage = iter([cores.Usage(-30, count, 0), cores.Usage(-20, count, 10 * busy), cores.Usage(-10, count, 10 * busy)])
    monkeypatch.setattr(cores, "_usage", lambda: next(usage))
    monkeypatch.setattr(cores, "cpu_count", lambda: count)
    threads = [count]
    monkeypatch.setattr(cores, "torch", SimpleNamespace(get_num_threads=lambda: count, set_num_threads=threads.append))
    own = cores.Cores()
    for expected in (spare, count):
        with own.sharing():
            assert threads[-1] == expected
        assert threads[-1] == count
