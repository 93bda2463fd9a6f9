"""Draws expressions that have one right value.

Divisors, shift counts and indices are masked into range. Floats hold integers that are small enough for every
operation on them to be exact, so neither rounding, contraction nor the order of a sum can show.
"""

import enum
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from program import BOOL, U32, Array, Expr, Role, Type, Variable, apply, constant, fix, freeze

T = TypeVar("T")

EXACT_BITS = {16: 10, 32: 23, 64: 30}  # by float width: integers below 2 to this power are exact, and fit an int
STORED_FLOAT_BITS = 7  # the same bound for what a float variable holds
BALLOT = Type("u", 32, 4)

BINARY = "IAdd IAdd IAdd ISub ISub IMul IMul BitwiseAnd BitwiseOr BitwiseXor BitwiseXor UMin UMax SMin SMax".split()
UNARY = "Not SNegate SNegate SAbs SSign".split()
UNARY_32 = "BitCount BitReverse FindILsb FindUMsb FindSMsb".split()
SHIFTS = "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic".split()
DIVISIONS = "UDiv UDiv UMod SDiv SDiv SRem SMod".split()
UNSIGNED_STAND_INS = {"ShiftRightArithmetic": "ShiftRightLogical", "SDiv": "UDiv", "SRem": "UDiv", "SMod": "UDiv"}
PAIRS = "UMulExtended SMulExtended IAddCarry ISubBorrow".split()
ORDERS = "LessThan LessThanEqual GreaterThan GreaterThanEqual".split()
INTEGER_TESTS = [sign + order for sign in "US" for order in ORDERS] + ["IEqual", "INotEqual"]
FLOAT_TESTS = [kind + order for kind in ("FOrd", "FUnord") for order in [*ORDERS, "Equal", "NotEqual"]]
REDUCTIONS = "IAdd IAdd IMul UMin UMax SMin SMax BitwiseAnd BitwiseOr BitwiseXor".split()
SCANS = "Reduce Reduce InclusiveScan ExclusiveScan".split()


class Dice:
    """Built on `random()` alone, whose sequence Python keeps from version to version."""

    def __init__(self, seed: int) -> None:
        self.fraction = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self.fraction() * limit)

    def between(self, low: int, high: int) -> int:
        return low + int(self.fraction() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.fraction() * len(options))]

    def bits(self, width: int) -> int:
        """A number of `width` bits: often small, or near a power of two."""
        style = self.fraction()
        if style < 0.35:
            value = self.between(-3, 17)
        elif style < 0.6:
            value = self.pick((1, 1, -1)) * (1 << self.below(width)) + self.between(-1, 1)
        else:
            value = self.below(1 << 32) << 32 | self.below(1 << 32)
        return value % (1 << width)

    def weighted(self, weights: dict[T, int]) -> list[T]:
        """A list to pick from. Each program scales the weights anew, so that programs differ in kind."""
        return [option for option, weight in weights.items() for _ in range(weight * self.pick((1, 1, 2, 4)))]


class Sharing(enum.Enum):
    DIVERGENT = enum.auto()
    MOSTLY_UNIFORM = enum.auto()  # made from uniform variables, which divergent control may have set apart
    UNIFORM = enum.auto()  # certainly the same in the whole workgroup


class Counter(NamedTuple):
    """A loop's counter, inside the loop."""

    variable: Variable
    limit: int  # it is below this; 0 if that is unknown
    uniform: bool


class View(NamedTuple):
    """What an expression may use."""

    variables: dict[Type, list[Variable]]
    earlier: dict[tuple[Type, Sharing, bool], list[Expr]]  # expressions to repeat, so that values get numbered
    subgroups: bool  # the set of active lanes is defined here
    counters: tuple[Counter, ...] = ()
    sharing: Sharing = Sharing.DIVERGENT

    def shared(self, sharing: Sharing) -> "View":
        return View(self.variables, self.earlier, self.subgroups, self.counters, sharing)


def builtin(name: str, axis: int | None = None) -> Expr:
    if axis is None:
        return Expr("builtin", U32, (), name)
    return Expr("CompositeExtract", U32, (Expr("builtin", Type("u", 32, 3), (), name),), (axis,))


def ballot(condition: Expr) -> Expr:
    return Expr("GroupNonUniformBallot", BALLOT, (condition,))


def resize(value: Expr, type: Type, op: str = "UConvert") -> Expr:
    """An integer scalar as another integer type."""
    if value.type.bits != type.bits:
        value = Expr(op, type.scalar, (value,))
    return Expr("CompositeConstruct", type, (value,) * type.lanes) if type.lanes > 1 else value


Rule = Callable[[View, Type, int], Expr]


class Expressions:
    def __init__(self, dice: Dice, group_threads: int, subgroups: bool) -> None:
        self.dice = dice
        self.group_threads = group_threads
        self.for_aco = subgroups  # lavapipe cannot judge such a program
        self.features: set[str] = set()
        self.arrays: list[Array] = []
        self.integers = [U32] * 3 + [Type("u", bits) for bits in (8, 16, 64) if dice.chance(0.3)]
        self.floats = [Type("f", bits) for bits, odds in ((16, 0.12), (32, 0.25), (64, 0.08)) if dice.chance(odds)]
        self.vectors = [dice.pick(self.integers)._replace(lanes=dice.between(2, 4))] if dice.chance(0.35) else []
        self.rules: list[Rule] = dice.weighted(
            {self.binary: 12, self.unary: 2, self.shift: 3, self.mask: 2, self.divide: 2, self.pair: 1}
            | {self.bit_field: 1, self.select: 2, self.convert: 2, self.reshape: 1, self.load: 4}
            | {self.subgroup: 7 * subgroups, self.from_float: 4 * bool(self.floats)}
        )

    def note(self, feature: str) -> None:
        self.features.add(feature)

    def judgeable(self, op: str, type: Type) -> str:
        """RADV 26.2 loses the sign of narrow arithmetic shifts, so only lavapipe's programs have what needs them."""
        return UNSIGNED_STAND_INS.get(op, op) if self.for_aco and type.bits < 32 else op

    def any_type(self) -> Type:
        return self.dice.pick(self.integers * 2 + self.floats + self.vectors * 2 + [BOOL])

    def value(self, view: View, type: Type, depth: int) -> Expr:
        if type.kind == "f":
            return self.real(view, type, STORED_FLOAT_BITS, depth)
        return self.condition(view, depth) if type == BOOL else self.integer(view, type, depth)

    def variable(self, view: View, type: Type) -> Expr | None:
        options = [] if view.sharing is Sharing.UNIFORM else view.variables.get(type, [])
        if view.sharing is Sharing.MOSTLY_UNIFORM:
            options = [variable for variable in options if variable.uniform]
        index = self.dice.below(len(options) + 1)  # not always a variable, or a small scope gives only `x op x`
        return options[index].read() if index < len(options) else None

    # ---- Integers ----

    def integer(self, view: View, type: Type, depth: int) -> Expr:
        dice = self.dice
        if depth <= 0 or dice.chance(0.15):
            return self.leaf(view, type)
        if view.sharing is Sharing.DIVERGENT and dice.chance(0.08):
            view = view.shared(Sharing.MOSTLY_UNIFORM)
        earlier = view.earlier.setdefault((type, view.sharing, view.subgroups), [])
        if earlier and dice.chance(0.1):
            self.note("repeated expression")
            return dice.pick(earlier)
        self.note(f"{type.bits}-bit integer")
        if type.lanes > 1:
            self.note("vector")
        result = dice.pick(self.rules)(view, type, depth - 1)
        if depth <= 2 and view.sharing is not Sharing.UNIFORM:
            earlier.append(result)
        return result

    def leaf(self, view: View, type: Type) -> Expr:
        dice = self.dice
        style = dice.fraction()
        if style < 0.22:
            return Expr("constant", type, (), tuple(dice.bits(type.bits) for _ in range(type.lanes)))
        if style < 0.8 and (variable := self.variable(view, type)):
            return variable
        return resize(self.source(view), type, dice.pick(("UConvert", "SConvert")))

    def source(self, view: View) -> Expr:
        """A 32-bit value that the compiler cannot know."""
        dice = self.dice
        divergent = view.sharing is Sharing.DIVERGENT
        counters = [counter for counter in view.counters if counter.uniform or view.sharing is not Sharing.UNIFORM]
        if counters and dice.chance(0.35):
            return dice.pick(counters).variable.read()
        if dice.chance(0.4) and (variable := self.variable(view, U32)):
            return variable
        if divergent and dice.chance(0.6):
            if view.subgroups and dice.chance(0.4):
                return builtin(dice.pick(("SubgroupLocalInvocationId", "SubgroupId", "SubgroupSize", "NumSubgroups")))
            if dice.chance(0.5):
                return builtin("LocalInvocationIndex")
            return builtin(dice.pick(("GlobalInvocationId", "LocalInvocationId")), dice.pick((0, 0, 0, 1, 2)))
        if dice.chance(0.25):
            return builtin(dice.pick(("WorkgroupId", "WorkgroupId", "NumWorkgroups")), 0)
        push = self.arrays[0]
        return Expr("load", U32, (fix(constant(U32, dice.below(push.length))),), push)

    def binary(self, view: View, type: Type, depth: int) -> Expr:
        return apply(self.dice.pick(BINARY), self.integer(view, type, depth), self.integer(view, type, depth))

    def unary(self, view: View, type: Type, depth: int) -> Expr:
        return apply(self.dice.pick(UNARY + UNARY_32 if type.bits == 32 else UNARY), self.integer(view, type, depth))

    def mask(self, view: View, type: Type, depth: int) -> Expr:
        """Known zero bits select narrower instructions."""
        width = min(type.bits - 1, self.dice.pick((1, 4, 8, 15, 16, 23, 24, 24, 25, 31, 32)))
        return apply("BitwiseAnd", self.integer(view, type, depth), (1 << width) - 1)

    def shift(self, view: View, type: Type, depth: int) -> Expr:
        dice = self.dice
        count_type = type if dice.chance(0.6) else Type("u", 32, type.lanes)
        if dice.chance(0.6):
            count = constant(count_type, dice.below(type.bits) & dice.pick((63, 56, 3)))
        else:
            count = apply("BitwiseAnd", self.integer(view, count_type, depth - 1), type.bits - 1)
        return apply(self.judgeable(dice.pick(SHIFTS), type), self.integer(view, type, depth), fix(count))

    def divide(self, view: View, type: Type, depth: int) -> Expr:
        """No divisor is 0 or -1."""
        dice = self.dice
        if dice.chance(0.95 if type.bits == 64 else 0.7):
            self.note("division by a constant")
            value = dice.bits(type.bits)
            divisor = constant(type, 7 if value in (0, (1 << type.bits) - 1) else value)
        else:
            self.note("division by a variable")
            one, zero = dice.pick(((1, 2), (2, 1)))
            odd_or_even = fix(apply("BitwiseOr", self.integer(view, type, depth), one))
            divisor = apply("BitwiseAnd", odd_or_even, ~zero & dice.pick((-1, 0xFF, 0xFFFF)))
        return apply(self.judgeable(dice.pick(DIVISIONS), type), self.integer(view, type, depth), fix(divisor))

    def pair(self, view: View, type: Type, depth: int) -> Expr:
        if type.bits != 32:
            return self.binary(view, type, depth)
        self.note("wide product or carry")
        operand = self.dice.pick((self.integer, self.mask))
        operands = (operand(view, type, depth), operand(view, type, depth))
        return Expr("pair", type, operands, (self.dice.pick(PAIRS), self.dice.pick((0, 1, 1))))

    def bit_field(self, view: View, type: Type, depth: int) -> Expr:
        dice = self.dice
        if type.bits != 32:
            return self.shift(view, type, depth)
        self.note("bit field")
        if dice.chance(0.6):
            offset = dice.below(32)
            place = [constant(U32, offset), constant(U32, dice.between(0, 32 - offset))]
        else:
            place = [apply("BitwiseAnd", self.leaf(view, U32), 15) for _ in range(2)]
        op = dice.pick(("BitFieldUExtract", "BitFieldSExtract", "BitFieldInsert"))
        values = [self.integer(view, type, depth) for _ in range(2 if op == "BitFieldInsert" else 1)]
        return apply(op, *values, *map(fix, place))

    def select(self, view: View, type: Type, depth: int) -> Expr:
        if type.lanes > 1 and self.dice.chance(0.5):
            condition = self.comparison(view, type, depth)
        else:
            condition = self.condition(view, depth)
        return Expr("Select", type, (condition, self.integer(view, type, depth), self.integer(view, type, depth)))

    def convert(self, view: View, type: Type, depth: int) -> Expr:
        other = self.dice.pick(self.integers)._replace(lanes=type.lanes)
        if other == type:
            return self.binary(view, type, depth)
        return Expr(self.dice.pick(("UConvert", "SConvert")), type, (self.integer(view, other, depth),))

    def reshape(self, view: View, type: Type, depth: int) -> Expr:
        dice = self.dice
        size = type.bits * type.lanes
        casts = [Type("u", other.bits, size // other.bits) for other in self.integers if other.bits != type.bits]
        casts = [cast for cast in casts if cast.bits * cast.lanes == size and cast.lanes <= 4]
        if casts and dice.chance(0.5):
            self.note("bit cast")
            return Expr("Bitcast", type, (self.integer(view, dice.pick(casts), depth),))
        if type.lanes == 1:
            if not self.vectors:
                return self.mask(view, type, depth)
            vector = self.integer(view, self.vectors[0], depth)
            if dice.chance(0.6):
                lane = Expr("CompositeExtract", vector.type.scalar, (vector,), (dice.below(vector.type.lanes),))
            else:
                lane = Expr("VectorExtractDynamic", vector.type.scalar, (vector, self.below(view, vector.type.lanes)))
            return resize(lane, type)
        if dice.chance(0.4):
            lanes = tuple(self.integer(view, type.scalar, depth - 1) for _ in range(type.lanes))
            return Expr("CompositeConstruct", type, lanes)
        vector = self.integer(view, type, depth)
        if dice.chance(0.5):
            order = tuple(dice.below(2 * type.lanes) for _ in range(type.lanes))
            return Expr("VectorShuffle", type, (vector, self.leaf(view, type)), order)
        return apply("VectorInsertDynamic", vector, self.leaf(view, type.scalar), self.below(view, type.lanes))

    # ---- Memory ----

    def below(self, view: View, limit: int) -> Expr:
        """An index under `limit`, in one of the shapes that address folding looks for."""
        dice = self.dice
        counters = [counter for counter in view.counters if 0 < counter.limit <= limit]
        if counters and view.sharing is not Sharing.UNIFORM and dice.chance(0.6):
            counter = dice.pick(counters)
            return freeze(apply("IAdd", counter.variable.read(), dice.between(0, limit - counter.limit)))
        if limit == 1 or dice.chance(0.2):
            return fix(constant(U32, dice.below(limit)))
        if view.sharing is Sharing.DIVERGENT and dice.chance(0.3):
            view = view.shared(Sharing.MOSTLY_UNIFORM)
        free = self.integer(view, U32, dice.below(2))
        if dice.chance(0.15):
            return fix(apply("UMod", free, limit) if dice.chance(0.5) else apply("UMin", free, limit - 1))
        span = 1 << dice.between(1, limit.bit_length() - 1)
        index = fix(apply("BitwiseAnd", free, span - 1))
        scale = min(dice.pick((1, 1, 2, 3, 4)), limit // span)
        if scale > 1:
            index = fix(apply("IMul", index, scale))
        offset = dice.between(0, limit - 1 - (span - 1) * scale)
        if dice.chance(0.1):
            self.note("index through a negative base")
            hidden_one = freeze(builtin("NumWorkgroups", 1))
            return fix(apply("IAdd", fix(apply("ISub", index, hidden_one)), offset + 1))
        return fix(apply("IAdd", index, offset)) if offset else index

    def place(self, array: Array, index: Expr) -> Expr:
        """Where in `array` this invocation finds the element `index` of those in its reach."""
        local, group = builtin("LocalInvocationIndex"), builtin("WorkgroupId", 0)
        in_buffer = array.storage == "StorageBuffer"
        if array.role is Role.TABLE and in_buffer:
            return fix(apply("IAdd", freeze(apply("IMul", group, array.reach)), index))
        if array.role is not Role.SLICED:
            return index
        owner = apply("IAdd", apply("IMul", group, self.group_threads), local) if in_buffer else local
        if array.interleaved:
            return fix(apply("IAdd", freeze(owner), fix(apply("IMul", index, array.length // array.reach))))
        return fix(apply("IAdd", freeze(apply("IMul", owner, array.reach)), index))

    def element(self, array: Array, index: Expr) -> Expr:
        if array.role is Role.LOCAL and index.op != "constant":
            self.note("indexed local array")
        return Expr("load", array.type, (self.place(array, index),), array)

    def load(self, view: View, type: Type, depth: int) -> Expr:
        roles = (Role.INPUT,) if view.sharing is Sharing.UNIFORM else (Role.INPUT, Role.LOCAL, Role.SLICED, Role.TABLE)
        array = self.dice.pick([array for array in self.arrays[1:] if array.role in roles])
        value = self.element(array, self.below(view, array.reach))
        if value.type == type:
            return value
        if value.type.lanes > 1:
            value = Expr("CompositeExtract", value.type.scalar, (value,), (self.dice.below(value.type.lanes),))
        return resize(value, type, self.dice.pick(("UConvert", "SConvert")))

    # ---- Subgroups ----

    def subgroup(self, view: View, type: Type, depth: int) -> Expr:
        dice = self.dice
        if not view.subgroups or view.sharing is Sharing.UNIFORM:
            return self.binary(view, type, depth)
        any_lanes = view.shared(Sharing.DIVERGENT)
        style = dice.below(10)
        if style < 3:
            self.note("ballot")
            return resize(self.from_ballot(any_lanes, depth), type)
        value = self.integer(any_lanes, type, depth)
        if style < 5:
            self.note("subgroup broadcast")
            return apply("GroupNonUniformBroadcastFirst", value)
        if style < 7:
            self.note("subgroup shuffle")
            return self.shuffle(any_lanes, value)
        self.note("subgroup reduction or scan")
        op = "GroupNonUniform" + dice.pick(REDUCTIONS)
        if dice.chance(0.2):
            return Expr(op, type, (value, fix(constant(U32, 1 << dice.below(6)))), ("ClusteredReduce",))
        return Expr(op, type, (value,), (dice.pick(SCANS),))

    def from_ballot(self, view: View, depth: int) -> Expr:
        dice = self.dice
        if dice.chance(0.15):
            active = freeze(ballot(constant(BOOL, 1)))
            return Expr("GroupNonUniformBallotFind" + dice.pick(("LSB", "MSB")), U32, (active,))
        votes = fix(ballot(constant(BOOL, 1) if dice.chance(0.3) else self.condition(view, depth)))
        if dice.chance(0.5):
            return Expr("CompositeExtract", U32, (votes,), (dice.below(2),))
        return Expr("GroupNonUniformBallotBitCount", U32, (votes,), (dice.pick(SCANS),))

    def shuffle(self, view: View, value: Expr) -> Expr:
        """What would come from a lane that is inactive or absent is replaced."""
        dice = self.dice
        lane, last = builtin("SubgroupLocalInvocationId"), apply("ISub", builtin("SubgroupSize"), 1)
        op = dice.pick("Shuffle Broadcast ShuffleXor ShuffleUp ShuffleDown QuadBroadcast QuadSwap".split())
        if op.startswith("Quad"):
            number = dice.below(3 if op == "QuadSwap" else 4)
            operand = constant(U32, number)
            in_quad = apply("BitwiseOr", apply("BitwiseAnd", lane, ~3), number)
            source = apply("BitwiseXor", lane, number + 1) if op == "QuadSwap" else in_quad
        else:
            free = self.source(view if op == "Shuffle" else view.shared(Sharing.UNIFORM))
            operand = constant(U32, dice.below(32)) if dice.chance(0.4) else apply("BitwiseAnd", free, last)
            relative = {"ShuffleXor": "BitwiseXor", "ShuffleUp": "ISub", "ShuffleDown": "IAdd"}.get(op)
            source = apply(relative, lane, operand) if relative else operand
        lanes = (ballot(constant(BOOL, 1)), apply("BitwiseAnd", source, last))
        active = Expr("GroupNonUniformBallotBitExtract", BOOL, lanes)
        usable = apply("LogicalAnd", Expr("ULessThanEqual", BOOL, (source, last)), active)
        moved = apply("GroupNonUniform" + op, value, freeze(operand))
        return Expr("Select", value.type, (freeze(usable), fix(moved), self.leaf(view, value.type)))

    def vote(self, view: View, depth: int) -> Expr:
        dice = self.dice
        self.note("subgroup vote")
        view = view.shared(Sharing.DIVERGENT)
        op = dice.pick("Elect All Any AllEqual InverseBallot BroadcastFirst LogicalAnd LogicalOr LogicalXor".split())
        if op == "Elect":
            return Expr("GroupNonUniformElect", BOOL)
        if op == "AllEqual":
            return Expr("GroupNonUniformAllEqual", BOOL, (self.mask(view, dice.pick(self.integers), depth),))
        operand = self.condition(view, depth)
        if op == "InverseBallot":
            operand = fix(ballot(operand))
        return Expr("GroupNonUniform" + op, BOOL, (operand,), (dice.pick(SCANS),) if op.startswith("Logical") else ())

    # ---- Conditions ----

    def comparison(self, view: View, type: Type, depth: int) -> Expr:
        operands = (self.integer(view, type, depth), self.integer(view, type, depth - 1))
        return Expr(self.dice.pick(INTEGER_TESTS), BOOL._replace(lanes=type.lanes), operands)

    def condition(self, view: View, depth: int) -> Expr:
        dice = self.dice
        depth -= 1
        style = dice.below(20)
        if style < 2 and (variable := self.variable(view, BOOL)):
            return variable
        if style < 5 and depth > 0:
            if dice.chance(0.2):
                return apply("LogicalNot", self.condition(view, depth))
            op = dice.pick(("LogicalAnd", "LogicalAnd", "LogicalOr", "LogicalOr", "LogicalEqual", "LogicalNotEqual"))
            other = view.shared(Sharing.MOSTLY_UNIFORM) if view.sharing is Sharing.DIVERGENT and style == 4 else view
            return apply(op, self.condition(view, depth), self.condition(other, depth))
        if style < 7 and depth >= 0 and view.subgroups and view.sharing is not Sharing.UNIFORM:
            return self.vote(view, depth)
        if style == 7 and self.floats:
            type = dice.pick(self.floats)
            return Expr(dice.pick(FLOAT_TESTS), BOOL, (self.real(view, type, 6, depth), self.real(view, type, 6, 0)))
        if style == 8 and self.vectors:
            return Expr(dice.pick(("Any", "All")), BOOL, (self.comparison(view, self.vectors[0], depth),))
        if style < 13:
            return self.comparison(view, dice.pick(self.integers), depth)
        # A few bits against a small number: this goes both ways more often than a comparison of whole values.
        mask = dice.pick((1, 3, 3, 7, 63))
        value = self.source(view) if dice.chance(0.5) else self.integer(view, U32, depth)
        op = dice.pick(("IEqual", "INotEqual", "ULessThanEqual", "UGreaterThan"))
        return Expr(op, BOOL, (apply("BitwiseAnd", value, mask), constant(U32, dice.below(mask))))

    # ---- Floats ----

    def from_float(self, view: View, type: Type, depth: int) -> Expr:
        real_type = self.dice.pick(self.floats)
        value = self.real(view, real_type, EXACT_BITS[real_type.bits], depth + 1)
        if self.dice.chance(0.3):
            return resize(Expr("ConvertFToU", U32, (fix(apply("FAbs", value)),)), type)
        return resize(Expr("ConvertFToS", U32, (value,)), type, "SConvert")

    def real(self, view: View, type: Type, bits: int, depth: int) -> Expr:
        """An integer whose magnitude is at most 2 to the power `bits`."""
        dice = self.dice
        self.note(f"{type.bits}-bit float")
        if depth <= 0 or bits < 3:
            return self.real_leaf(view, type, bits)

        def operand(limit: int) -> Expr:
            return self.real(view, type, limit, depth - 1)

        op = dice.pick("FAdd FAdd FSub FMul FMul Fma FMin FMax FNegate FAbs FClamp Floor Select FConvert sum".split())
        if op in ("FAdd", "FSub"):
            return apply(op, operand(bits - 1), operand(bits - 1))
        if op == "FMul":
            return apply(op, operand(bits // 2), operand(bits // 2))
        if op == "Fma":
            return apply(op, operand((bits - 1) // 2), operand((bits - 1) // 2), operand(bits - 1))
        if op in ("FMin", "FMax"):
            return apply(op, operand(bits), operand(bits))
        if op == "FClamp":
            return apply(op, fix(operand(EXACT_BITS[type.bits])), dice.pick((0, -1 << bits)), dice.pick((1, 1 << bits)))
        if op == "Floor":
            fraction = apply("FMul", operand(bits), fix(constant(type, dice.pick((0.5, 0.25, -0.125)))))
            return apply(dice.pick(("Floor", "Ceil", "Trunc", "RoundEven")), fix(fraction))
        if op == "Select":
            return Expr(op, type, (self.condition(view, depth - 1), operand(bits), operand(bits)))
        if op == "FConvert" and (other := dice.pick(self.floats)) != type:
            return Expr(op, type, (self.real(view, other, min(bits, EXACT_BITS[other.bits]), depth - 1),))
        if op == "sum" and bits > 6 and view.subgroups and view.sharing is not Sharing.UNIFORM:
            reduction = "GroupNonUniform" + dice.pick(("FAdd", "FMin", "FMax"))
            return Expr(reduction, type, (operand(bits - 6),), (dice.pick(("Reduce", "InclusiveScan")),))
        return apply(dice.pick(("FNegate", "FAbs")), operand(bits))

    def real_leaf(self, view: View, type: Type, bits: int) -> Expr:
        dice = self.dice
        if dice.chance(0.25):
            limit = 1 << dice.pick((min(bits, 2), bits))
            return constant(type, dice.between(-limit, limit))
        if bits >= STORED_FLOAT_BITS and dice.chance(0.6) and (variable := self.variable(view, type)):
            return variable
        small = fix(apply("BitwiseAnd", self.leaf(view, U32), (1 << bits) - 1))
        if dice.chance(0.4):
            return Expr("ConvertUToF", type, (small,))
        return Expr("ConvertSToF", type, (fix(apply("ISub", small, 1 << bits >> 1)),))
