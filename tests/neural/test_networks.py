import multiprocessing

import numpy as np
import pytest

from dronewatch.errors import DronewatchError
from dronewatch.recognition.recipes import RECIPES
from dronewatch.training.pretraining import batches
from dronewatch.training.pretraining.settings import TURNS, Stock

torch = pytest.importorskip("torch")

from dronewatch.neural.detector import Detector  # noqa: E402
from dronewatch.neural.echo import Echo  # noqa: E402
from dronewatch.neural.encoder import Embedder, Encoder  # noqa: E402
from dronewatch.neural.encoder_training import ARCHITECTURES  # noqa: E402
from dronewatch.neural.export import check_agreement, load_weights  # noqa: E402
from dronewatch.neural.fitting import Schedule, fit  # noqa: E402
from dronewatch.neural.grouper import Grouper, grouping_loss  # noqa: E402
from dronewatch.neural.muon import Muon  # noqa: E402
from dronewatch.neural.paper_encoder import PaperEncoder, PaperLoss, UpdateLoss  # noqa: E402


def test_every_architecture_that_a_recipe_names_exists():
    assert {one.architecture for one in RECIPES.values()} == set(ARCHITECTURES)


def size(network):
    return sum(weights.numel() for weights in network.parameters())


def test_the_papers_encoder_has_s3rs_size_and_ours_under_a_twentieth():
    paper = size(PaperEncoder(512, 512, compact=False))
    assert paper == pytest.approx(34.6e6, rel=0.005)
    assert size(Encoder()) + size(Grouper()) + size(Detector()) < paper / 20
    assert size(PaperEncoder(512, 256, compact=True)) == pytest.approx(size(Encoder()), rel=0.15)


def test_the_papers_loss_is_equation_3():
    loss = PaperLoss(torch.nn.Identity(), classes=2)
    torch.nn.init.zeros_(loss.classifier.weight)
    torch.nn.init.zeros_(loss.classifier.bias)
    loss.centres.data = torch.zeros(2, 128)
    loss.centres.data[:, 0] = torch.tensor([1.0, 5.0])
    found = loss(torch.zeros(1, 128), torch.tensor([0])).item()
    assert found == pytest.approx(0.5 * 1 + 0.3 * (8 - 5) + 0.2 * np.log(2))


def test_the_papers_update_is_cross_entropy_alone():
    loss = UpdateLoss(torch.nn.Identity(), means=torch.tensor([[1.0], [3.0]]))
    assert loss(torch.zeros(1, 1), torch.tensor([0])).item() == pytest.approx(np.log1p(np.exp(-2)))


@pytest.mark.slow
@pytest.mark.parametrize("orthogonal", [False, True])
def test_fitting_lowers_the_loss_and_goes_on_from_its_checkpoint(tmp_path, starter, orthogonal):
    scenes = batches.trains(Stock([]), starter.networks.detector, TURNS.index("plain"))
    batch = max(scenes, key=lambda one: len(np.unique(one[1])))
    torch.manual_seed(0)
    network, resumed, schedule = (
        Grouper(),
        Grouper(),
        Schedule(80, 1e-2, orthogonal=orthogonal, half_precision=False),
    )
    tensors = list(map(torch.from_numpy, batch))
    before = grouping_loss(network, *tensors).item()
    fit(network, grouping_loss, lambda _: batch, schedule, tmp_path / "grouper.pt")
    fit(resumed, grouping_loss, pytest.fail, schedule, tmp_path / "grouper.pt")
    after = grouping_loss(network, *tensors).item()
    assert grouping_loss(resumed, *tensors).item() == after < before / 2


def test_muon_moves_every_matrix_equally_far_in_each_direction():
    torch.manual_seed(0)
    weights = [torch.zeros(shape, requires_grad=True) for shape in [(8, 40), (24, 8), (8, 2, 3, 3)]]
    for weight in weights:
        weight.grad = torch.randn(weight.shape) * 100
    Muon(weights, weight_decay=0).step()
    for weight in weights:
        sizes = torch.linalg.svdvals(weight.flatten(1)) / max(weight.flatten(1).shape) ** 0.5
        assert sizes.tolist() == pytest.approx([0.2e-3] * 8, rel=0.35)


def test_echoed_batches_hold_earlier_examples_of_one_shape():
    def simulate(seed):
        return [(np.full((2, 3 + seed % 2), seed), np.full(2, seed))]

    echo, others = Echo(simulate, size=6, every=2), set(multiprocessing.active_children())
    inputs, seeds = [echo(step) for step in range(20)][-1]
    assert inputs[:, 0].tolist() == seeds.tolist()
    assert len(seeds) == 6 and len(seeds.unique()) == 3 and len((seeds % 2).unique()) == 1
    assert seeds.max() < 10
    assert (workers := set(multiprocessing.active_children()) - others)
    echo.close()
    assert not any(one.is_alive() for one in workers)


def test_the_shipped_weights_are_the_shipped_encoder_and_others_are_noticed(starter, frames):
    views = torch.from_numpy(starter.separator.separate(frames(1, "syma_x", "wifi_g")[0]).views)
    encoder = Encoder().eval()
    with pytest.raises(DronewatchError, match="disagrees with PyTorch"):
        check_agreement(Embedder(encoder), starter.networks.encoder, views)
    load_weights(encoder, starter.networks.weights)
    check_agreement(Embedder(encoder), starter.networks.encoder, views)
