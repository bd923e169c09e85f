"""The actors of one job on a Ray cluster, hired and replaced as nodes come and go."""

import math
import queue
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from synthrender.blender.process.worker import OutOfMemory, WorkerLost
from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import Failure, warn_of_fewer_workers
from synthrender.jobs.hardware import Hardware
from synthrender.jobs.job import Job
from synthrender.jobs.node import NodeWorker, fingerprint
from synthrender.jobs.placement import Berth, first_place, places

_RETRIES = 5
_LATE_SECONDS = 10
"""A worker that Ray has not placed by then is waiting for another job, so others are asked for as well."""
_NO_NODE_SECONDS = 1200


@dataclass(eq=False)
class _Node:
    id: str
    cpus: int
    gpus: int
    places: list[Berth] = field(default_factory=list)
    """Known once a worker has looked at it."""
    compiled: bool = False
    hands: dict[int, "_Hand"] = field(default_factory=dict)
    closed: set[int] = field(default_factory=set)
    """Places given up for want of memory."""
    losses: Counter[int] = field(default_factory=Counter)

    @property
    def open(self) -> list[int]:
        return [number for number in range(len(self.places) or self.cpus) if number not in self.closed]


@dataclass(eq=False)
class Errand:
    indices: list[int]
    samples: list[dict[str, Any] | Failure] | None = None
    tries: int = 0
    closed: list[tuple[_Node, set[int]]] = field(default_factory=list)


@dataclass(eq=False)
class _Hand:
    """The driver's handle on one `NodeWorker`."""

    actor: Any
    node: _Node
    number: int
    place: Berth
    asked: float = field(default_factory=time.monotonic)
    arrived: bool = False
    ready: bool = False
    batches: deque[Errand] = field(default_factory=deque)

    @property
    def late(self) -> bool:
        return not self.arrived and time.monotonic() > self.asked + _LATE_SECONDS


class Fleet:
    skeleton: dict[str, Any]
    hardware: Hardware

    def __init__(self, ray: Any, job: Job, engine: str, device: str, most: float, timeout: float | None) -> None:
        self._ray, self.job, self._engine, self._device = ray, job, engine, device
        self._most, self._timeout, self._order = most, timeout, (ray.put(job), fingerprint(job), engine)
        self._actor, self._scout = ray.remote(NodeWorker), ray.remote(max_retries=0, max_calls=0)(_nothing)
        self.versions: dict[str, str] = {}
        self.size, self._staffed, self._idle_since = 1, -math.inf, time.monotonic()
        self._told_of_wait = self._told_of_memory = False
        self._nodes: dict[str, _Node] = {}
        self._devices: set[str] = set()
        self._scouts: list[Any] = []
        self._waiting: deque[Errand] = deque()
        self._answers: queue.SimpleQueue[tuple[_Hand, Callable[[_Hand, Any], None], Future[Any]]] = queue.SimpleQueue()

    def start(self) -> None:
        """Returns once one worker has described the dataset and its machine."""
        while not self.versions:
            self.step(wanted=1, patience=0.5)
        self._staff(wanted=1)

    def begin_again(self) -> None:
        self._waiting, self._staffed, self._idle_since = deque(), -math.inf, time.monotonic()

    def add(self, indices: list[int]) -> Errand:
        self._waiting.append(batch := Errand(indices))
        return batch

    def step(self, wanted: float, patience: float) -> None:
        """Hire what the work calls for, hand it out, and take in what has come back."""
        if time.monotonic() > self._staffed + 1:
            self._staff(min(wanted, self._most))
        # A second batch keeps a worker busy while its first travels, unless another may be free sooner.
        for depth, kept in ((0, 0), (1, self.size)):
            for hand in self._hands if len(self._waiting) > kept else ():
                if hand.ready and len(hand.batches) == depth and len(self._waiting) > kept:
                    hand.batches.append(batch := self._waiting.popleft())
                    self._ask(hand, hand.actor.render.remote(batch.indices), self._rendered)
        with suppress(queue.Empty):
            while True:
                self._take(*self._answers.get(timeout=patience))
                patience = 0

    def close(self) -> None:
        if not self._ray.is_initialized():
            return
        with suppress(self._ray.exceptions.RayError, OSError):
            # Ray's own way of ending them would leave their temporary folders behind.
            idle = [hand.actor.close.remote() for hand in self._hands if hand.ready and not hand.batches]
            if idle:
                self._ray.wait(idle, num_returns=len(idle), timeout=2)
            for hand in self._hands:
                self._dismiss(hand)
            self._send_scouts(0, gpus=0)

    @property
    def _hands(self) -> list[_Hand]:
        return [hand for node in self._nodes.values() for hand in node.hands.values()]

    def _staff(self, wanted: float) -> None:
        self._staffed = time.monotonic()
        nodes = self._usable_nodes()
        self.size = int(max(1, min(self._most, sum(len(node.open) for node in nodes))))
        full = sum(hand.arrived for hand in self._hands) >= self._most
        for node in nodes:
            numbers = node.open[: int(max(0, min(wanted, node.cpus)))]
            # The first worker on a node looks at it and compiles for the rest.
            for number in numbers if node.compiled else numbers[:1]:
                if number not in node.hands and not full:
                    self._hire(node, number)
            late = sum(hand.late for hand in node.hands.values())
            if node.compiled or not late:
                wanted -= max(len(numbers), len(node.hands)) - late
        settled = all(hand.ready or hand.late for hand in self._hands)
        if settled or wanted <= 0:
            gpu_only = self._device == "gpu" or (self._engine == "eevee" and any(node.gpus for node in nodes))
            self._send_scouts(int(max(0, min(wanted, self.size))), gpus=int(gpu_only))
        self._mind_the_wait(bool(nodes))

    def _usable_nodes(self) -> list[_Node]:
        """Those with GPUs come first."""
        alive = {each["NodeID"]: each["Resources"] for each in self._ray.nodes() if each["Alive"]}
        for hand in self._hands:
            if hand.node.id not in alive:
                self._dismiss(hand)
        self._nodes = {
            id: self._nodes.get(id) or _Node(id, int(has["CPU"]), int(has.get("GPU", 0)) * (self._device != "cpu"))
            for id, has in alive.items()
            if has.get("CPU", 0) >= 1
        }
        with_gpus = [node for node in self._nodes.values() if node.gpus]
        # Software OpenGL is so slow that it would hold the GPUs up.
        if self._device == "gpu" or (self._engine == "eevee" and with_gpus):
            return with_gpus
        return with_gpus + [node for node in self._nodes.values() if not node.gpus]

    def _send_scouts(self, count: int, gpus: int) -> None:
        """Empty tasks that wait for room, which makes an autoscaler add nodes. They go when this process does."""
        if self._scouts:
            self._scouts = self._ray.wait(self._scouts, num_returns=len(self._scouts), timeout=0)[1]
        while len(self._scouts) > count:
            self._ray.cancel(self._scouts.pop())
        self._scouts += [self._scout.options(num_gpus=gpus).remote() for _ in range(count - len(self._scouts))]

    def _mind_the_wait(self, any_node: bool) -> None:
        if any(hand.arrived for hand in self._hands):
            self._idle_since = time.monotonic()
        waited, need = time.monotonic() - self._idle_since, "GPU" if self._device == "gpu" else "core"
        if waited > _NO_NODE_SECONDS and not any_node:
            raise SynthrenderError(f"the Ray cluster has had no node with a {need} for {waited / 60:.0f} minutes")
        if (waited > _LATE_SECONDS or not any_node) and not self._told_of_wait:
            self._told_of_wait = True
            warnings.warn(f"waiting for the Ray cluster to offer a {need}", stacklevel=2)

    def _hire(self, node: _Node, number: int) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        place = node.places[number] if node.places else first_place(node.gpus)
        there = NodeAffinitySchedulingStrategy(node.id, soft=False)
        actor = self._actor.options(num_cpus=place.cpus, num_gpus=place.gpus, scheduling_strategy=there).remote()
        node.hands[number] = hand = _Hand(actor, node, number, place)
        self._ask(hand, actor.arrive.remote(), self._arrived)

    def _dismiss(self, hand: _Hand) -> None:
        del hand.node.hands[hand.number]
        self._waiting.extendleft(reversed(hand.batches))
        self._ray.kill(hand.actor)

    def _ask(self, hand: _Hand, call: Any, then: Callable[[_Hand, Any], None]) -> None:
        call.future().add_done_callback(lambda future: self._answers.put((hand, then, future)))

    def _take(self, hand: _Hand, then: Callable[[_Hand, Any], None], future: "Future[Any]") -> None:
        if hand.node.hands.get(hand.number) is not hand:
            return
        if (error := future.exception()) is None:
            then(hand, future.result())
            return
        cause = error.cause if isinstance(error, self._ray.exceptions.RayTaskError) else None
        if cause and not isinstance(cause, WorkerLost):
            raise error
        starved = isinstance(cause or error, OutOfMemory | self._ray.exceptions.OutOfMemoryError)
        if starved and self._shrink(hand, str(cause or "Ray ended a worker")):
            return
        self._dismiss(hand)
        hand.node.losses[hand.number] += 1
        if hand.batches:
            hand.batches[0].tries += 1
        if max([hand.node.losses[hand.number], *(batch.tries for batch in hand.batches)]) > _RETRIES:
            raise error

    def _arrived(self, hand: _Hand, _: None) -> None:
        if sum(each.arrived for each in self._hands) >= self._most:
            self._dismiss(hand)
            return
        hand.arrived = True
        # Ray does not hide a node's GPUs from a worker that reserved none.
        device = self._device if hand.place.gpus else "cpu"
        self._ask(hand, hand.actor.start.remote(*self._order, device, self._timeout, hand.place.cpus), self._started)

    def _started(self, hand: _Hand, found: tuple[dict[str, Any], Hardware, dict[str, str], int]) -> None:
        skeleton, hardware, versions, memory = found
        node = hand.node
        node.places = node.places or places(self.job, node.cpus, node.gpus, hardware, memory, self._device)
        if not self.versions:
            self.skeleton, self.hardware, self.versions = skeleton, hardware, versions
        self._devices.add(hardware.description)
        self.versions["device"] = "; ".join(sorted(self._devices))
        self._ask(hand, hand.actor.prepare.remote(), self._prepared)

    def _prepared(self, hand: _Hand, _: None) -> None:
        if not hand.node.compiled:
            self._staffed = -math.inf
        hand.ready = hand.node.compiled = True

    def _rendered(self, hand: _Hand, samples: list[dict[str, Any] | Failure]) -> None:
        batch, hand.node.losses[hand.number] = hand.batches[0], 0
        if starved := [each.cause for each in samples if isinstance(each, Failure) and each.out_of_memory]:
            if len(batch.closed) < _RETRIES and (numbers := self._shrink(hand, starved[0])):
                batch.closed.append((hand.node, numbers))
                return
            # Fewer workers did not help, so the sample is at fault.
            for node, numbers in batch.closed:
                node.closed -= numbers
        hand.batches.popleft().samples = samples

    def _shrink(self, hand: _Hand, cause: str) -> set[int]:
        """Closes its place and those not yet filled, unless it is the last worker on its node."""
        if not any(each.arrived and each is not hand for each in hand.node.hands.values()):
            return set()
        if not self._told_of_memory:
            self._told_of_memory = True
            warn_of_fewer_workers(cause)
        self._dismiss(hand)
        numbers = set(hand.node.open) - hand.node.hands.keys()
        hand.node.closed |= numbers
        return numbers


def _nothing() -> None:
    pass
