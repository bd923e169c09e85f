"""Training, evaluating and exporting. These need the `train` extra."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from helpers import assert_refused, command, run
from PIL import Image
from toys import TINY, write_coco

torch = pytest.importorskip("torch")

from synthrender import SynthrenderError, limits  # noqa: E402
from synthrender.train import evaluate, export_onnx, train  # noqa: E402
from synthrender.train.batches import Batches  # noqa: E402
from synthrender.train.cores import CORES  # noqa: E402
from synthrender.train.detector import load_detector  # noqa: E402
from synthrender.train.sources import read_examples  # noqa: E402
from synthrender.train.window import Window  # noqa: E402

SMALL = {
    "dino": {"size": 84, "epochs": 30},
    "hourglass2": {"size": 128, "width": 32, "lr": 8e-3, "epochs": 70},
    "hourglass8": {"size": 128, "width": 32, "lr": 8e-3, "epochs": 60},
    "arsynth": {"size": 64, "width": 32, "lr": 5e-3, "epochs": 90},
    "maskrcnn": {"size": 64, "width": 32, "lr": 1.5e-3, "epochs": 70},
}
TINY_OPTIONS = ("--model", "arsynth", "--size", 64, "--width", 32, "--device", "cpu")


def weights(path):
    return torch.cat([each.flatten() for each in load_detector(path, "cpu").network.parameters()])


@pytest.mark.filterwarnings("ignore:the model was trained on")
@pytest.mark.parametrize("model", limits.MODELS)
def test_every_model_learns_a_small_set_and_agrees_with_its_onnx(model, dogs, tmp_path):
    path = tmp_path / "model.pt"
    train(dogs, path, model=model, limit=3, augment=False, progress=False, **SMALL[model])
    assert evaluate(path, dogs, limit=3)["pck"] > 80

    export_onnx(path, tmp_path / "model.onnx")
    assert b"site-packages" not in (tmp_path / "model.onnx").read_bytes()
    examples, pair = read_examples(dogs), [load_detector(each, "cpu") for each in (path, tmp_path / "model.onnx")]
    crops = np.stack(
        [Window.on_box(box).cut(examples.picture(row), pair[0].size) for row, box in enumerate(examples.boxes)]
    )
    (points, confidence), (same_points, same_confidence) = (detector.detect(crops) for detector in pair)
    np.testing.assert_allclose(same_points, points, atol=0.1, rtol=0)
    np.testing.assert_allclose(same_confidence, confidence, atol=1e-3)
    assert 0 <= confidence.min() <= confidence.max() <= 1
    assert pair[1].names == pair[0].names


def test_mirrored_batches_swap_left_and_right_and_keep_labels_on_their_pixels(tmp_path):
    # The creature faces right, with its blue mark on the left side.
    examples = read_examples(write_coco(tmp_path, 4, ["head", "tail", "left_ear", "right_ear"]))
    batch = Batches([examples], 96, 64, seed=0)[0]
    mirrored = []
    for crop, points, known in zip(batch.crops.numpy(), (96 * batch.points).int().numpy(), batch.known):
        if known.all():
            head, _, left, _ = crop[points[:, 1], points[:, 0]]
            mirrored.append(points[0, 0] < points[1, 0])
            assert head.tolist() == [255, 48, 32]
            assert left.tolist() == ([255, 224, 32] if mirrored[-1] else [48, 80, 255])
    assert 15 < sum(mirrored) < len(mirrored) - 15


def test_the_commands_train_validate_and_score(toy_data, tmp_path):
    model = tmp_path / "modèle 1"
    val, sides = write_coco(tmp_path, 4, seed=1), ("--pair", "Top:foot", "--category", "toy")
    result = run("train", toy_data.parent, "-o", model, "--val", val, "--epochs", 4, *sides, *TINY_OPTIONS)
    assert result.returncode == 0, result.stderr
    assert "4.0 epochs of 40 subjects" in result.stdout and "Validation at 50%: PCK@0.1" in result.stderr
    assert "is mirrored, with left/right pairs: top/foot" in result.stderr
    scores = json.loads(run("evaluate", model, toy_data, "--json").stdout)
    assert scores["trained_on"] == 40
    assert scores["points"] == 160 and scores["auc_range"] == [0, 0.1] and 0 < scores["mpjpe"] < 100
    assert list(scores["landmarks"]) == ["head", "tail", "top", "foot"]
    assert Image.open(f"{model}.pck.png").width > 500


def test_a_model_generalises_and_needs_no_bpy(toy_model, tmp_path):
    unseen = write_coco(tmp_path, 20, seed=1)
    code = "import sys; sys.modules['bpy'] = None\nfrom synthrender.train import evaluate\n"
    code += "print(evaluate(*sys.argv[1:])['pck'], evaluate(*sys.argv[1:], boxes=False)['pck'])"
    printed = subprocess.run([sys.executable, "-c", code, toy_model, unseen], capture_output=True, text=True)
    assert [float(each) > 95 for each in printed.stdout.split()] == [True, True], printed


def test_a_stopped_run_resumes_to_the_same_weights(toy_data, tmp_path, monkeypatch):
    # Sums come out a little differently with another number of threads.
    monkeypatch.setattr(CORES, "spare", lambda: 1)
    train(toy_data, tmp_path / "whole.pt", epochs=2, **TINY)
    fetch = Batches.__getitem__

    def interrupted(batches, step):
        if step == 4:
            raise KeyboardInterrupt
        return fetch(batches, step)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Batches, "__getitem__", interrupted)
        train(toy_data, tmp_path / "broken.pt", epochs=2, **TINY)
    assert not torch.equal(weights(tmp_path / "broken.pt"), weights(tmp_path / "whole.pt"))
    assert train(toy_data, tmp_path / "broken.pt", epochs=2, **TINY)["epochs"] == 2
    torch.testing.assert_close(weights(tmp_path / "broken.pt"), weights(tmp_path / "whole.pt"))

    before = (tmp_path / "whole.pt").read_bytes()
    train(toy_data, tmp_path / "whole.pt", epochs=2, **TINY)
    with pytest.raises(SynthrenderError, match="another choice of seed"):
        train(toy_data, tmp_path / "whole.pt", epochs=2, seed=1, **TINY)
    assert (tmp_path / "whole.pt").read_bytes() == before
    assert train(toy_data, tmp_path / "whole.pt", epochs=3, **TINY)["epochs"] == 3


def test_ctrl_c_saves_the_checkpoint(toy_data, tmp_path):
    arguments = command("train", toy_data, "-o", tmp_path / "m.pt", "--minutes", 5, "--workers", 1, *TINY_OPTIONS)
    process = subprocess.Popen([*arguments, "--overwrite"], stderr=subprocess.PIPE, text=True)
    assert "Training" in process.stderr.readline()
    while process.stderr.read(1) != "%":
        assert process.poll() is None
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    said = process.stderr.read()
    assert process.wait() == 130 and "Traceback" not in said, said
    assert "the same command without --overwrite" in said
    assert load_detector(tmp_path / "m.pt").training["optimiser"]["state"]


def test_the_regimes_choose_their_data_and_starting_point(toy_data, toy_model, tmp_path):
    real = write_coco(tmp_path / "real", 6, ["foot", "head", "tail", "horn"], seed=2)
    assert train(real, tmp_path / "mix.pt", mix=toy_data, fraction=0.25, limit=4, epochs=1, **TINY)["subjects"] == 14
    assert load_detector(tmp_path / "mix.pt").names == ["foot", "head", "tail", "horn", "top"]

    with pytest.warns(UserWarning, match="not learnt .* horn"):
        train(real, tmp_path / "tuned.pt", start_from=toy_model, lr=1e-7, epochs=1, progress=False)
    assert 0 < (weights(tmp_path / "tuned.pt") - weights(toy_model)).abs().max() < 1e-5
    assert load_detector(tmp_path / "tuned.pt").names == ["head", "tail", "top", "foot"]
    with pytest.warns(UserWarning, match="horn"):
        assert evaluate(toy_model, real)["points"] == 18


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["train", "absent"], ["no dataset", "absent"]),
        (["train", "DATA", "--model", "vit"], ["unknown model", "hourglass8"]),
        (["train", "DATA", "--epochs", 0], ["epochs", "from 1"]),
        (["train", "DATA", "--lr", "nan"], ["learning rate"]),
        (["train", "DATA", "--fraction", 0.5], ["--mix"]),
        (["train", "DATA", "--pair", "head:hoof"], ["unknown landmark", "hoof"]),
        (["train", "DATA", "-o", "."], ["cannot be the model"]),
        (["evaluate", "absent.pt", "DATA"], ["no model file"]),
        (["evaluate", "absent.pt", "DATA", "--plot", "curve.doc"], ["plot type"]),
    ],
)
def test_bad_commands_are_refused(toy_data, tmp_path, arguments, words):
    assert_refused(run(*(toy_data if each == "DATA" else each for each in arguments), cwd=tmp_path), *words)
    assert not list(tmp_path.iterdir())


def test_other_files_are_neither_loaded_nor_replaced(toy_data, toy_model, tmp_path):
    for name, content in {"notes.txt": b"hello", "cut.pt": toy_model.read_bytes()[:9000], "x.onnx": b"1"}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(SynthrenderError, match="damaged"):
            load_detector(tmp_path / name)
    with pytest.raises(SynthrenderError, match="not replaced"):
        train(toy_data, tmp_path / "notes.txt", **TINY)
    with pytest.raises(SynthrenderError, match="multiple of 64"):
        train(toy_data, tmp_path / "new.pt", **TINY | {"size": 100})
    assert (tmp_path / "notes.txt").read_text() == "hello"
