"""Turns a program into SPIR-V, with seeded inputs: either as glslang would, with loads and stores of variables, or as
spirv-opt would leave that, with phis and fewer blocks."""

import functools
import math
from typing import NamedTuple

from expressions import Dice
from module import Module, literal, put, string
from program import BOOL, U32, Array, Block, Expr, Function, Program, Statement, Type, Variable, statements_in
from runners import Buffer, BufferKind, Dispatch
from spirv_names import ENUMS, EXTENDED, STORAGE

CAPABILITIES = """Shader Int8 Int16 Int64 Int64Atomics Float16 Float64 UniformAndStorageBuffer8BitAccess
    UniformAndStorageBuffer16BitAccess""".split()
SUBGROUP_CAPABILITIES = [
    "GroupNonUniform" + name for name in ("", *"Vote Arithmetic Ballot Shuffle ShuffleRelative Clustered Quad".split())
]
MAXIMALLY_RECONVERGES = 6023  # newer than the oldest headers that we build with
DONT_UNROLL = 1 << ENUMS["LoopControl"]["DontUnroll"]
DIVISIONS = ("UDiv", "UMod", "SDiv", "SRem", "SMod")
SCOPE = ENUMS["Scope"]
SEMANTICS = {name: 1 << bit for name, bit in ENUMS["MemorySemantics"].items()}
BUFFER_KINDS = {"StorageBuffer": BufferKind.STORAGE, "Uniform": BufferKind.UNIFORM}

Values = dict[Variable, int]


class UndeclaredError(Exception):
    """The program uses an array or a function that it lacks."""


class Target:
    """A block that branches go to, and the values that each of them brings."""

    def __init__(self, label: int) -> None:
        self.label = label
        self.edges: list[tuple[int, Values]] = []


class Exits(NamedTuple):
    on_break: Target | None = None
    on_continue: Target | None = None


def assigned_in(block: Block) -> list[Variable]:
    found: list[Variable] = []
    for statement in statements_in(block):
        match statement.kind, statement.detail:
            case ("assign", variable) | ("loop", (variable, _)) | ("atomic", (_, _, Variable() as variable)):
                found.append(variable)
            case "call", (_, pointers, variable):
                found += [*pointers, variable]
    return found


class Shader(Module):
    """The module's globals, each declared at its first use."""

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program = program
        self.extended_set = self.new_id()
        self.globals: dict[Array | Variable | str, int] = {}
        self.functions: dict[Function, int] = {}

    def number(self, value: int) -> int:
        return self.constant(U32, value)

    def new_global(self, key: Array | Variable | str, storage: str, pointee: int, *initial: int) -> int:
        self.globals[key] = self.new_value("Variable", self.pointer(storage, pointee), STORAGE[storage], *initial)
        return self.globals[key]

    def builtin(self, name: str, type: Type) -> int:
        if name not in self.globals:
            self.decorate(self.new_global(name, "Input", self.type(type)), "BuiltIn", ENUMS["BuiltIn"][name])
        return self.globals[name]

    def private(self, variable: Variable) -> int:
        type = variable.type
        return self.globals.get(variable) or self.new_global(variable, "Private", self.type(type), self.zero(type))

    def plain_array(self, array: Array) -> int:
        return self.shared_type("TypeArray", self.type(array.type), self.number(array.length))

    def first_contents(self, array: Array) -> int:
        type = array.type
        elements = [self.constant(type, *[(i * 37 + 11) % 256] * type.lanes) for i in range(array.length)]
        return self.new_value("ConstantComposite", self.plain_array(array), *elements)

    def array(self, array: Array) -> int:
        if array in self.globals:
            return self.globals[array]
        if array.storage == "Workgroup":
            return self.new_global(array, array.storage, self.plain_array(array))
        if array.storage == "Private":
            return self.new_global(array, array.storage, self.plain_array(array), self.first_contents(array))
        if array.storage == "StorageBuffer":
            elements = self.new_type("TypeRuntimeArray", self.type(array.type))
        else:
            elements = self.new_type("TypeArray", self.type(array.type), self.number(array.length))
        self.decorate(elements, "ArrayStride", array.type.stride)
        block = self.new_type("TypeStruct", elements)
        self.decorate(block, "Block")
        put(self.annotations, "MemberDecorate", block, 0, ENUMS["Decoration"]["Offset"], array.offset)
        variable = self.new_global(array, array.storage, block)
        if array.storage in BUFFER_KINDS:
            self.decorate(variable, "DescriptorSet", 0)
            self.decorate(variable, "Binding", self.program.arrays.index(array))
        for decoration in array.decorations:
            self.decorate(variable, decoration)
        return variable

    def emit(self) -> bytes:
        program = self.program
        *callees, (main, body) = program.functions
        setup = tuple(statement for array in program.arrays for statement in array.setup)
        teardown = tuple(statement for array in program.arrays for statement in array.teardown)
        for function, block in [*callees, (main, setup + body + teardown)]:
            self.functions[function] = FunctionEmitter(self).emit(function, block)

        entry = self.functions[main]
        for name in CAPABILITIES + SUBGROUP_CAPABILITIES * program.subgroups:
            put(self.preamble, "Capability", ENUMS["Capability"][name])
        if program.subgroups:
            put(self.preamble, "Extension", *string("SPV_KHR_maximal_reconvergence"))
        put(self.preamble, "ExtInstImport", self.extended_set, *string("GLSL.std.450"))
        put(self.preamble, "MemoryModel", ENUMS["AddressingModel"]["Logical"], ENUMS["MemoryModel"]["GLSL450"])
        compute = ENUMS["ExecutionModel"]["GLCompute"]
        put(self.preamble, "EntryPoint", compute, entry, *string("main"), *self.globals.values())
        put(self.preamble, "ExecutionMode", entry, ENUMS["ExecutionMode"]["LocalSize"], *program.group_size)
        if program.subgroups:
            put(self.preamble, "ExecutionMode", entry, MAXIMALLY_RECONVERGES)
        return self.finish()


class FunctionEmitter:
    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self.ssa = shader.program.ssa
        self.entry: list[int] = []  # the function's variables
        self.starts: list[int] = []  # stores of their first values
        self.code: list[int] = []
        self.locals: dict[Variable | Array, int] = {}  # pointers to what is in memory
        self.values: Values = {}  # what is not
        self.block = 0  # the open block; 0 after a jump

    def op(self, op: str, type: int, *operands: int) -> int:
        result = self.shader.new_id()
        put(self.code, op, type, result, *operands)
        return result

    def new_local(self, type: int, *initial: int) -> int:
        result = self.shader.new_id()
        pointer = self.shader.pointer("Function", type)
        put(self.entry, "Variable", pointer, result, STORAGE["Function"], *initial * self.ssa)
        if initial and not self.ssa:
            put(self.starts, "Store", result, *initial)
        return result

    # ---- Values ----

    def home(self, variable: Variable) -> int | None:
        """A pointer to the variable, unless it lives in SSA values."""
        shader = self.shader
        if variable.private:
            return shader.private(variable)
        if not self.ssa and variable not in self.locals:
            self.locals[variable] = self.new_local(shader.type(variable.type), shader.zero(variable.type))
        return self.locals.get(variable)

    def value_in(self, values: Values, variable: Variable) -> int:
        return values.get(variable) or self.shader.zero(variable.type)

    def read(self, variable: Variable) -> int:
        home = self.home(variable)
        return self.op("Load", self.shader.type(variable.type), home) if home else self.value_in(self.values, variable)

    def write(self, variable: Variable, value: int) -> None:
        if home := self.home(variable):
            put(self.code, "Store", home, value)
        else:
            self.values[variable] = value

    def element(self, array: Array, index: int) -> int:
        shader = self.shader
        if array not in shader.program.arrays:
            raise UndeclaredError(array.name)
        if array.storage == "Function" and array not in self.locals:
            self.locals[array] = self.new_local(shader.plain_array(array), shader.first_contents(array))
        base = self.locals.get(array) or shader.array(array)
        member = [] if array.storage in ("Function", "Private", "Workgroup") else [shader.number(0)]
        return self.op("AccessChain", shader.pointer(array.storage, shader.type(array.type)), base, *member, index)

    def hidden(self, value: int, type: Type, divergent: bool = False) -> int:
        """The same integer, as long as the grid is one row, which no compiler can know."""
        shader, ids, scalar = self.shader, Type("u", 32, 3), self.shader.type(type.scalar)
        grid = self.op("Load", shader.type(ids), shader.builtin("NumWorkgroups", ids))
        one = self.op("CompositeExtract", shader.type(U32), grid, 1)
        if divergent:
            word = shader.type(U32)
            lane = self.op("Load", word, shader.builtin("LocalInvocationIndex", U32))
            one = self.op("IAdd", word, one, self.op("IMul", word, lane, self.op("ISub", word, one, shader.number(1))))
        if type.bits != 32:
            one = self.op("UConvert", scalar, one)
        if type.lanes > 1:
            one = self.op("CompositeConstruct", shader.type(type), *[one] * type.lanes)
        return self.op("IMul", shader.type(type), value, one)

    def value(self, expr: Expr) -> int:
        shader, op, detail = self.shader, expr.op, expr.detail
        if op == "constant":
            return shader.constant(expr.type, *detail)
        if op == "variable":
            return self.read(detail)
        type = shader.type(expr.type)
        args = [self.value(arg) for arg in expr.args]
        if op in DIVISIONS and shader.program.careful:
            args[1] = self.hidden(args[1], expr.type)
        if op.startswith("GroupNonUniform") and "ClusteredReduce" in detail and shader.program.careful:
            # ACO takes such a result of a uniform value from the last lane, whose cluster may have no active lane.
            args[0] = self.hidden(args[0], expr.type, divergent=True)
        if op == "builtin":
            return self.op("Load", type, shader.builtin(detail, expr.type))
        if op == "load":
            return self.op("Load", type, self.element(detail, args[0]))
        if op == "pair":
            pair = self.op(detail[0], shader.shared_type("TypeStruct", type, type), *args)
            return self.op("CompositeExtract", type, pair, detail[1])
        if op in EXTENDED:
            return self.op("ExtInst", type, shader.extended_set, EXTENDED[op], *args)
        if op.startswith("GroupNonUniform"):
            operation = [ENUMS["GroupOperation"][name] for name in detail]
            return self.op(op, type, shader.number(SCOPE["Subgroup"]), *operation, *args)
        return self.op(op, type, *args, *detail)

    # ---- Blocks ----

    def new_target(self) -> Target:
        return Target(self.shader.new_id())

    def leave(self, targets: list[Target], op: str, *operands: int) -> None:
        for target in dict.fromkeys(targets):
            target.edges.append((self.block, dict(self.values)))
        put(self.code, op, *operands)
        self.block = 0

    def jump(self, target: Target) -> None:
        if self.block:
            self.leave([target], "Branch", target.label)

    def fork(self, condition: int, if_true: Target, if_false: Target) -> None:
        self.leave([if_true, if_false], "BranchConditional", condition, if_true.label, if_false.label)

    def arrive(self, target: Target) -> None:
        put(self.code, "Label", target.label)
        if not target.edges:
            put(self.code, "Unreachable")
            return
        self.block = target.label
        self.values = {}
        for variable in dict.fromkeys(variable for _, values in target.edges for variable in values):
            incoming = [(self.value_in(values, variable), block) for block, values in target.edges]
            if all(value == incoming[0][0] for value, _ in incoming):
                self.values[variable] = incoming[0][0]
            else:
                self.values[variable] = self.op("Phi", self.shader.type(variable.type), *sum(incoming, ()))

    # ---- Statements ----

    def statements(self, block: Block, exits: Exits) -> None:
        for statement in block:
            if self.block:
                getattr(self, "emit_" + statement.kind)(statement, exits)

    def emit_assign(self, statement: Statement, _: Exits) -> None:
        self.write(statement.detail, self.value(statement.exprs[0]))

    def emit_store(self, statement: Statement, _: Exits) -> None:
        index, value = map(self.value, statement.exprs)
        put(self.code, "Store", self.element(statement.detail, index), value)

    def barrier(self, memory: str) -> None:
        workgroup = self.shader.number(SCOPE["Workgroup"])
        semantics = self.shader.number(SEMANTICS["AcquireRelease"] | SEMANTICS[memory])
        put(self.code, "ControlBarrier", workgroup, workgroup, semantics)

    def emit_barrier(self, _statement: Statement, _: Exits) -> None:
        self.barrier("WorkgroupMemory")

    def emit_publish(self, statement: Statement, _: Exits) -> None:
        index, value = map(self.value, statement.exprs)
        memory = "WorkgroupMemory" if statement.detail.storage == "Workgroup" else "UniformMemory"
        self.barrier(memory)
        put(self.code, "Store", self.element(statement.detail, index), value)
        self.barrier(memory)

    def emit_atomic(self, statement: Statement, _: Exits) -> None:
        shader = self.shader
        array, op, variable = statement.detail
        index, *operands = map(self.value, statement.exprs)
        scope = shader.number(SCOPE["Workgroup" if array.storage == "Workgroup" else "Device"])
        relaxed = [shader.number(0)] * len(operands)
        old = self.op(op, shader.type(array.type), self.element(array, index), scope, *relaxed, *operands)
        if variable:
            self.write(variable, old)

    def emit_call(self, statement: Statement, _: Exits) -> None:
        shader = self.shader
        function, variables, result = statement.detail
        if function not in shader.functions:
            raise UndeclaredError(function.name)
        values = [self.value(expr) for expr in statement.exprs]
        copies = [(variable, self.new_local(shader.type(variable.type))) for variable in variables]
        for variable, copy in copies:
            put(self.code, "Store", copy, self.read(variable))
        pointers = [copy for _, copy in copies]
        returned = self.op("FunctionCall", shader.type(result.type), shader.functions[function], *values, *pointers)
        for variable, copy in copies:
            self.write(variable, self.op("Load", shader.type(variable.type), copy))
        self.write(result, returned)

    def emit_return(self, statement: Statement, _: Exits) -> None:
        self.leave([], "ReturnValue" if statement.exprs else "Return", *map(self.value, statement.exprs))

    def emit_break(self, _: Statement, exits: Exits) -> None:
        assert exits.on_break
        self.jump(exits.on_break)

    def emit_continue(self, _: Statement, exits: Exits) -> None:
        assert exits.on_continue
        self.jump(exits.on_continue)

    def emit_if(self, statement: Statement, exits: Exits) -> None:
        condition = self.value(statement.exprs[0])
        merge = self.new_target()
        then, otherwise = statement.blocks
        direct = {(Statement("break"),): exits.on_break, (Statement("continue"),): exits.on_continue}
        if self.ssa and not otherwise and (target := direct.get(then)):
            self.fork(condition, target, merge)
        else:
            arms = [self.new_target(), self.new_target() if otherwise else merge]
            put(self.code, "SelectionMerge", merge.label, 0)
            self.fork(condition, *arms)
            for arm, block in zip(arms, statement.blocks):
                if arm is not merge:
                    self.arrive(arm)
                    self.statements(block, exits)
                    self.jump(merge)
        self.arrive(merge)

    def emit_switch(self, statement: Statement, exits: Exits) -> None:
        selector = statement.exprs[0]
        merge = default = self.new_target()
        cases = [self.new_target() for _ in statement.blocks]
        table: list[int] = []
        for case, (values, _) in zip(cases, statement.detail):
            default = default if values else case
            for value in values:
                table += [*literal(selector.type, value), case.label]
        chosen = self.value(selector)
        put(self.code, "SelectionMerge", merge.label, 0)
        self.leave([default, *cases], "Switch", chosen, default.label, *table)
        for case, following, block, (_, falls) in zip(cases, [*cases[1:], merge], statement.blocks, statement.detail):
            self.arrive(case)
            self.statements(block, exits._replace(on_break=merge))
            self.jump(following if falls else merge)
        self.arrive(merge)

    def emit_loop(self, statement: Statement, _: Exits) -> None:
        shader = self.shader
        counter, form = statement.detail
        start, test, step = statement.exprs
        header, body, latch, merge = (self.new_target() for _ in range(4))
        self.write(counter, self.value(start))
        before = self.block
        self.jump(header)
        self.arrive(header)
        back_values: dict[Variable, int] = {}  # where in the code each phi awaits its second value
        for variable in dict.fromkeys(assigned_in((statement,))):
            if not self.home(variable):
                first = self.read(variable)
                self.values[variable] = self.op("Phi", shader.type(variable.type), first, before, 0, latch.label)
                back_values[variable] = len(self.code) - 2

        test_in_header = self.value(test) if form == "for" and self.ssa else None
        put(self.code, "LoopMerge", merge.label, latch.label, DONT_UNROLL * shader.program.careful)
        if test_in_header:
            self.fork(test_in_header, body, merge)
        elif form == "for":
            condition = self.new_target()
            self.jump(condition)
            self.arrive(condition)
            self.fork(self.value(test), body, merge)
        else:
            self.jump(body)
        self.arrive(body)
        guard = Statement("if", (Expr("LogicalNot", BOOL, (test,)),), ((Statement("break"),), ()))
        self.statements((guard,) * (form == "forever") + statement.blocks[0], Exits(merge, latch))
        self.jump(latch)

        if latch.edges:
            self.arrive(latch)
            self.write(counter, self.value(step))
            if form == "do":
                self.fork(self.value(test), header, merge)
            self.jump(header)
        else:
            put(self.code, "Label", latch.label)
            put(self.code, "Branch", header.label)
            self.values = {}
        for variable, position in back_values.items():
            self.code[position] = self.value_in(self.values, variable)
        self.arrive(merge)

    def emit(self, function: Function, body: Block) -> int:
        shader = self.shader
        result = shader.type(function.result) if function.result else shader.shared_type("TypeVoid")
        types = [shader.type(variable.type) for variable in function.values]
        types += [shader.pointer("Function", shader.type(variable.type)) for variable in function.pointers]
        name = shader.new_id()
        put(shader.code, "Function", result, name, 0, shader.shared_type("TypeFunction", result, *types))
        for variable, type in zip(function.values + function.pointers, types):
            parameter = shader.new_id()
            put(shader.code, "FunctionParameter", type, parameter)
            if variable in function.pointers:
                self.locals[variable] = parameter
            else:
                self.write(variable, parameter)
        self.block = shader.new_id()
        put(shader.code, "Label", self.block)
        fallback = (Expr("constant", function.result, (), (0,) * function.result.lanes),) if function.result else ()
        self.statements((*body, Statement("return", fallback)), Exits())
        shader.code += self.entry + self.starts + self.code
        put(shader.code, "FunctionEnd")
        return name


@functools.cache
def noise() -> bytes:
    dice = Dice(0)
    return b"".join(dice.bits(32).to_bytes(4, "little") for _ in range(1 << 15))


def contents(array: Array, dice: Dice) -> bytes:
    size = 16 * math.ceil((array.offset + array.length * array.type.stride) / 16)
    start = 4 * dice.below((len(noise()) - size) // 4)
    return noise()[start : start + size]


def emit(program: Program) -> Dispatch:
    buffers, push = [], b""
    for binding, array in enumerate(program.arrays):
        dice = Dice(program.seed << 16 | sum(array.name.encode()))  # the same when other arrays are shrunk away
        if array.storage in BUFFER_KINDS:
            buffers.append(Buffer(0, binding, contents(array, dice), BUFFER_KINDS[array.storage]))
        elif array.storage == "PushConstant":
            push = contents(array, dice)
    return Dispatch(Shader(program).emit(), tuple(buffers), (program.group_count, 1, 1), push)
