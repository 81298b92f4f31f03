"""Writes a random script that is sound, and then may plant faults in it."""

import random
from dataclasses import replace

from tests.shortcuts.scripts import (
    ALL,
    FETCHED,
    FIRST_BUFFER,
    FIRST_TENSOR,
    MTE2,
    MTE3,
    TILE,
    Kind,
    Op,
    Place,
    S,
    Script,
    V,
    W,
    X,
    Y,
)

INPUT, OUTPUT, SPARE = (Place(FIRST_BUFFER + n) for n in range(3))


def sync(source, target):
    return Op(Kind.SYNC, (source, target), (Place(first=FETCHED),))


def loop(count, body, last=None, period=1):
    return Op(Kind.LOOP, (count, count if last is None else last, period), body=body)


def moved(place, blocks=0, depth=0, step=0):
    steps = [each + step * (n == depth) for n, each in enumerate(place.per_pass)]
    return place._replace(first=place.first + blocks, per_pass=tuple(steps))


class _Writer:
    """Each core takes `tiles` tiles through one stage or two, in one loop or in two nested."""

    def __init__(self, rng):
        self.rng, self.cores, self.auto_sync = rng, rng.choice([1, 2, 3, 4]), rng.random() < 0.7
        self.outer = rng.choice([1, 2, 4, 5, 7, 8, 11, 14] if self.cores < 3 else [1, 3, 5, 8])
        self.inner = rng.choice([0, 0, 0, 2, 4]) if self.outer < 8 else 0
        self.depth = 2 if self.inner else 1
        self.per_outer = TILE * max(self.inner, 1)
        self.last, self.clips = self.outer, False

    def script(self):
        rng, blocks = self.rng, self.cores * self.outer * self.per_outer
        plan = rng.choice(["plain", "plain", "plain", "in place", "atomic", "two stages"])
        body = [Op(Kind.BUFFERS)]
        if plan == "plain":
            if rng.random() < 0.5:
                self.last, self.clips = rng.randint(1, self.outer), True
                blocks -= (self.outer - self.last) * self.per_outer + rng.randrange(TILE)
            body += self.stage(0, self.tile(X), self.tile(Y))
        elif plan == "in place":
            body += self.stage(0, self.tile(Y), self.tile(Y))
            blocks *= 3
        elif plan == "atomic":
            target = rng.choice([self.tile(Y), self.tile(Y)._replace(per_core=0), Place(Y)])
            stage = self.stage(0, self.tile(X), target)
            body += [Op(Kind.ATOMIC, (rng.choice([1, 2]),)), *stage, Op(Kind.ATOMIC, (0,))]
        else:
            body += self.stage(0, self.tile(X), self.tile(W))
            source = self.tile(W)
            if rng.random() < 0.5:  # another core's share
                first = source.per_core * (self.cores - 1)
                source = source._replace(first=first, per_core=-source.per_core)
                body.append(Op(Kind.SYNC_ALL))
            else:
                body.append(Op(Kind.BARRIER, (ALL,)))
            if rng.random() < 0.4:
                body += [Op(Kind.RESET), Op(Kind.BUFFERS)]
            body += self.stage(1, source, self.tile(Y))
        role = "inout" if plan in ("in place", "atomic") else "output"
        return Script(self.cores, self.auto_sync, blocks, role, body)

    def tile(self, memory):
        steps = self.per_outer, TILE * bool(self.inner), 0
        return Place(memory, 0, self.outer * self.per_outer, 0, steps)

    def tiles(self, body, period=1):
        body = [loop(self.inner, body)] if self.inner else body
        return loop(self.outer, body, self.last, period)

    def copy(self, dst, src):
        """A whole tile, at once or block by block."""
        if self.clips or self.rng.random() < 0.8:
            return Op(Kind.COPY, (TILE, self.clips), (dst, src))
        places = tuple(moved(each, 0, self.depth, 1) for each in (dst, src))
        return loop(TILE, [Op(Kind.COPY, (1, 0), places)])

    def stage(self, number, source, target):
        style = self.rng.choice(
            [self.with_queues, self.through, self.with_flags] * 2
            + [self.by_rows] * 2 * (not self.clips)
        )
        zeros = [Op(Kind.FILL, (4 * TILE, 0), (SPARE,)), Op(Kind.BARRIER, (V,))]
        return zeros + style(3 * number, FIRST_TENSOR + 4 * number, source, target)

    def with_queues(self, queue, tensor, source, target):
        rng, (into, out) = self.rng, (queue, queue + 1)
        loaded, taken, made, stored = (Place(tensor + n) for n in range(4))
        looks_ahead = not self.inner and self.last == self.outer and rng.random() < 0.3

        def load(place):
            steps = [Op(Kind.ALLOC, (into, loaded.memory)), self.copy(loaded, place)]
            return [*steps, Op(Kind.ENQUE, (into, loaded.memory))]

        body, before = load(source), []
        if looks_ahead:
            ahead = load(moved(source, TILE))
            body = [Op(Kind.IF, (0, self.outer - 1), (Place(per_pass=(1, 0, 0)),), ahead)]
            before = [loop(1, load(source))]
        body += [Op(Kind.DEQUE, (into, taken.memory)), Op(Kind.ALLOC, (out, made.memory))]
        body += self.work(made, taken)
        body += [Op(Kind.ENQUE, (out, made.memory)), Op(Kind.FREE, (into, taken.memory))]
        body += [Op(Kind.DEQUE, (out, stored.memory)), self.copy(target, stored)]
        body += [Op(Kind.FREE, (out, stored.memory))]
        slots = rng.randint(1 + looks_ahead, 3), rng.randint(1, 2)
        queues = [Op(Kind.QUEUE, pair) for pair in zip((into, out), slots, strict=True)]
        after = [Op(Kind.FREE_ALL, (into,))] * (rng.random() < 0.3)
        if slots[0] == 3 and rng.random() < 0.5:  # the other two slots take turns
            before.insert(0, Op(Kind.ALLOC, (into, tensor + 8)))
            after.insert(0, Op(Kind.FREE, (into, tensor + 8)))
        return [*queues, *before, self.tiles(body), *after]

    def by_rows(self, queue, tensor, source, target):
        """Each block of a tile goes all the way by itself, while the next is on its way."""
        places = INPUT, OUTPUT, source, target
        taken, made, source, target = (moved(each, 0, self.depth, 1) for each in places)
        wait = sync(MTE2, V)
        if self.auto_sync and self.rng.random() < 0.5:  # the scalar unit waits, and so all do
            wait = Op(Kind.SCALAR, (), (SPARE, taken))
        row = [Op(Kind.COPY, (1, 0), (taken, source)), wait, Op(Kind.ADDS, (1, 5), (made, taken))]
        row += [sync(V, MTE3), Op(Kind.COPY, (1, 0), (target, made))]
        row += [sync(*self.rng.sample([V, MTE2, MTE3], 2))] * self.rng.choice([0, 1])
        return [self.tiles([loop(TILE, row), sync(V, MTE2), sync(MTE3, V)])]

    def through(self, queue, tensor, source, target):
        queue, loaded, stored = queue + 2, Place(tensor), Place(tensor + 1)
        body = [Op(Kind.ALLOC, (queue, loaded.memory)), self.copy(loaded, source)]
        body += [Op(Kind.ENQUE, (queue, loaded.memory)), Op(Kind.DEQUE, (queue, stored.memory))]
        if self.rng.random() < 0.4:
            body += [sync(MTE2, V), *self.work(moved(stored, 2 * TILE), stored), sync(V, MTE3)]
            stored = moved(stored, 2 * TILE)
        body += [self.copy(target, stored), Op(Kind.FREE, (queue, stored.memory))]
        return [Op(Kind.QUEUE, (queue, self.rng.randint(1, 3))), self.tiles(body)]

    def with_flags(self, queue, tensor, source, target):
        """One buffer for each way, or two that take turns. Its ids are none that a queue holds."""
        turns = self.rng.choice([0, 1])
        taken, made = (each._replace(per_parity=TILE * turns) for each in (INPUT, OUTPUT))

        def flag(kind, pipes, turn=None):
            place = Place(first=4, per_parity=turns) if turn is None else Place(first=4 + turn)
            return Op(kind, pipes, (place,))

        frees = (V, MTE2), (MTE3, V)
        body = [flag(Kind.WAIT, frees[0]), self.copy(taken, source), sync(MTE2, V)]
        body += [flag(Kind.WAIT, frees[1]), *self.work(made, taken), flag(Kind.SET, frees[0])]
        body += [sync(V, MTE3), self.copy(target, made), flag(Kind.SET, frees[1])]
        sets, waits = (
            [flag(kind, pipes, turn) for pipes in frees for turn in range(turns + 1)]
            for kind in (Kind.SET, Kind.WAIT)
        )
        return [*sets, self.tiles(body, self.rng.choice([1, 2]) if turns else 1), *waits]

    def work(self, dst, src):
        """Vector and scalar calls that fill a tile of `dst`."""
        rng = self.rng
        first = rng.choice(
            [Op(Kind.COPY, (TILE, 0), (dst, src)), Op(Kind.ADDS, (TILE, 3), (dst, src))]
        )
        steps = [first]
        for _ in range(rng.choice([0, 1, 1, 2, 3])):
            steps += self.more_work(dst, src)
        if self.auto_sync:
            return steps
        ordered = [each for step in steps for each in (step, Op(Kind.BARRIER, (V,)))]
        for step in steps:
            if step.kind is Kind.LOOP:
                step.body.append(Op(Kind.BARRIER, (V,)))
        return ordered

    def more_work(self, dst, src):
        rng, depth, amount = self.rng, self.depth, self.rng.randint(1, 9)
        wander = rng.choice([{"per_core": 1}, {"per_pass": (1, 0, 0)}, {"per_parity": 2}, {}])
        spare = SPARE._replace(**wander)
        add_spare = Op(Kind.ADD, (TILE,), (dst, dst, rng.choice([spare, SPARE])))
        match rng.randrange(7):
            case 0:  # row by row
                rows = [moved(each, 0, depth, 1) for each in (dst, dst, src)]
                return [loop(rng.randint(2, TILE), [Op(Kind.ADD, (1,), tuple(rows))])]
            case 1 if not self.clips:  # a sum that is carried from tile to tile
                return [Op(Kind.ADD, (TILE,), (spare, spare, src)), add_spare]
            case 2 if not self.clips:
                return [Op(Kind.ADDS, (rng.randint(1, TILE), amount), (spare, src)), add_spare]
            case 3:
                masked = Op(Kind.MASKED, (0, amount), (dst, dst))
                return [Op(Kind.MASK, (rng.randint(1, 64),)), masked, Op(Kind.MASK, (0,))]
            case 4:
                return [
                    Op(Kind.MASKED, (rng.randint(1, 64), amount), (dst, dst)),
                    Op(Kind.MASK, (0,)),
                ]
            case 5:
                scalar = Op(Kind.SCALAR, (0, rng.randrange(8), rng.randrange(8)), (dst, src))
                return [scalar] if self.auto_sync else [sync(V, S), scalar, sync(S, V)]
        # Beyond the tile, in the same buffer.
        beyond = dst._replace(first=2 * TILE, **wander)
        if dst.first or dst.per_parity or self.outer > TILE:
            return []
        return [Op(Kind.FILL, (1, amount), (beyond,)), Op(Kind.ADD, (1,), (dst, dst, beyond))]


# Without these, a tensor or a queue would have no meaning, or come from an earlier pass.
_BINDING = {Kind.BUFFERS, Kind.QUEUE, Kind.ALLOC, Kind.DEQUE, Kind.RESET}


def _statements(body, depth=0):
    for op in body:
        if op.kind not in _BINDING:
            yield body, op, depth
        yield from _statements(op.body, depth + (op.kind is Kind.LOOP))


def _plant(rng, script):
    """One change that may well be a fault."""
    way = rng.choice(
        ["drop", "sometimes", "move", "move", "share", "share", "swap", "twice", "number"]
    )
    choices = [each for each in _statements(script.body) if not each[1].body]
    choices = [each for each in choices if each[1].places] if way in ("move", "share") else choices
    body, op, depth = rng.choice(choices)
    at = next(n for n, each in enumerate(body) if each is op)
    if way == "drop":
        del body[at]
    elif way == "sometimes":
        place = rng.choice([Place(per_core=1), moved(Place(), 0, rng.randrange(depth or 1), 1)])
        low = rng.choice([0, 0, 1, 2])
        body[at] = Op(Kind.IF, (low, low + rng.choice([1, 2, 5, 99])), (place,), [op])
    elif way == "swap":
        to = at
        while to and body[to - 1].kind not in _BINDING and (to == at or rng.random() < 0.6):
            to -= 1
        body.insert(to, body.pop(at))
    elif way == "twice":
        body.insert(at, replace(op))
    elif way == "number":
        pipes = tuple(rng.sample([V, MTE2, MTE3], 2))
        extra = [Op(Kind.ATOMIC, (rng.randrange(3),)), Op(Kind.MASK, (rng.randint(1, 64),))]
        body.insert(
            at, rng.choice([*extra, Op(Kind.SYNC, pipes, (Place(first=rng.randrange(2)),))])
        )
    elif way == "share":
        n, (_, other, _) = rng.randrange(len(op.places)), rng.choice(choices)
        if op.kind >= Kind.COPY and other.kind >= Kind.COPY:
            _share(rng, op, n, rng.choice(other.places), depth)
    elif op.kind < Kind.COPY:
        op.places = (Place(first=rng.randrange(3)),)
    else:
        n = rng.randrange(len(op.places))
        op.places = (*op.places[:n], _astray(rng, op.places[n], depth), *op.places[n + 1 :])


def _share(rng, op, n, other, depth):
    """Sends an operand to about where another one is, in GM or in a TBuf."""
    if other.memory < FIRST_TENSOR and (other.memory <= W) == (op.places[n].memory <= W):
        op.places = (*op.places[:n], _astray(rng, other, depth), *op.places[n + 1 :])


def _astray(rng, place, depth):
    unit = TILE if place.memory < FIRST_BUFFER else 1
    step = rng.choice([-2, -1, -1, 0, 1, 2])
    place = moved(place, unit * rng.choice([3, 5, 7, 9, 14] if step < 0 else [0, 0, 1, 2, 3]))
    if rng.random() < 0.3:
        return place._replace(per_core=place.per_core + unit * step)
    return moved(place, 0, rng.randrange(depth or 1), unit * step)


def generate(seed):
    """A script, and how many faults were planted in it."""
    rng = random.Random(seed)
    script, faults = _Writer(rng).script(), rng.choice([0, 1, 1, 1, 2, 3])
    for _ in range(faults):
        _plant(rng, script)
    return script, faults
