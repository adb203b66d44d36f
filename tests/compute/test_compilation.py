import re

import pytest

from gpucomb.compute.cuda.signatures import Signatures
from gpucomb.compute.cuda.source import OPTIONS, kernel_folder, kernel_source
from tests.hardware import ROOT
from tests.simt.nvrtc import compile_cubin


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90", "sm_120"])
def test_nvrtc_compiles_every_kernel_with_no_warning_or_spill(architecture):
    _, log = compile_cubin(kernel_source(), architecture, OPTIONS)
    assert "warning" not in log.lower()
    reports = re.findall(
        r"properties for (\w+)\n.*?(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes",
        log,
    )
    assert {name for name, *_ in reports} == set(Signatures(kernel_source()).kernels)
    assert [report for report in reports if report[1:] != ("0", "0", "0")] == []


def test_every_kernel_has_a_twin_of_the_same_name():
    for file in kernel_folder().iterdir():
        if file.name.endswith(".cu"):
            twin = (ROOT / "gpucomb/compute/cpu" / file.name).with_suffix(".py").read_text()
            for kernel in re.findall(r"__global__ void (\w+)", file.read_text()):
                assert f"\ndef {kernel}(" in twin
