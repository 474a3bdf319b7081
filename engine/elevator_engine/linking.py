"""Compiles an entry and all its kernels as one program.

Numba optimises and assembles every function together with all that it calls, so a kernel deep in
the tick would be compiled again for each caller above it. Here kernels stop at LLVM's input, and
only entries go further.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from elevator_engine.lowering import KernelContext


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """One kernel, unoptimised and unlinked. It never runs, so it needs no environment."""

    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """An entry, linked with every kernel that it can reach."""

    _linking_libraries: list[Any]

    def finalize(self) -> None:
        self._exported = {function.name for function in self._final_module.functions}
        self._exported -= {f.name for f in self._final_module.functions if f.is_declaration}
        callees_first: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in callees_first:
                if isinstance(library, _Fragment | _Program):
                    for callee in library._linking_libraries:
                        visit(callee)
                callees_first[library] = None

        visit(self)
        # The linker keeps only what is already referred to, so callers go first.
        self._linking_libraries = list(reversed(callees_first))[1:]
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in self._exported:
                function.linkage = "internal"
        manager, builder = self._codegen._module_pass_manager()
        manager.run(self._final_module, builder)


class KernelCompiler(Compiler):  # type: ignore[misc]
    library_class: Any = _Fragment

    def compile_extra(self, function: Any) -> Any:
        self.state.targetctx.__class__ = KernelContext  # of a copy made for this function
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class EntryCompiler(KernelCompiler):
    library_class = _Program
