"""NVIDIA's compiler takes the kernels, for old cards and new.

tests/benchmarks/test_kernels.py compiles them for sm_90 in every run.
"""

import re

import pytest

from gpucomb.compute.cuda.batch_exact import TIERS, exact_source
from gpucomb.compute.cuda.signatures import Signatures
from gpucomb.compute.cuda.source import OPTIONS, kernel_source
from gpucomb.grid import Shape
from tests.simt.nvrtc import compile_cubin


@pytest.mark.parametrize(
    "architecture", ["sm_75", pytest.param("sm_90", marks=pytest.mark.slow), "sm_120"]
)
def test_nvrtc_compiles_every_kernel_with_no_warning_or_spill(architecture):
    _, log = compile_cubin(kernel_source(), architecture, OPTIONS)
    assert "warning" not in log.lower()
    reports = re.findall(
        r"properties for (\w+)\n.*?(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes",
        log,
    )
    assert {name for name, *_ in reports} == set(Signatures(kernel_source()).kernels)
    assert [report for report in reports if report[1:] != ("0", "0", "0")] == []


@pytest.mark.parametrize(
    ("architecture", "shape", "tier"),
    [("sm_75", Shape("hex", 64, 64), TIERS[-1]), ("sm_120", Shape("square", 1, 1), TIERS[0])],
)
def test_nvrtc_compiles_the_exact_solver_with_no_warning(architecture, shape, tier):
    _, log = compile_cubin(exact_source(shape, tier), architecture, OPTIONS)
    assert "warning" not in log.lower()
