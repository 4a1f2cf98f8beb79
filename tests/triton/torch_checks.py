"""Scripts that were written for a GPU. The expected behaviour is that of PyTorch's manual."""
import concurrent.futures

import numpy
import torch
import triton
import triton.language as tl


@triton.jit
def scale(x, out, stride, n, factor):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.load(x + i * stride, mask=i < n) * factor, mask=i < n)


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        assert x.is_cuda and x.device.type == "cuda"
        out = torch.empty(x.shape, device=x.device)
        with torch.cuda.device(x.device):
            scale[(1,)](x, out, x.stride(0), len(x), 3)
        return out

    @staticmethod
    def backward(context, gradient):
        return Triple.forward(context, gradient)


def test_a_model_trains_with_a_kernel_in_both_passes():
    assert torch.cuda.is_available() and torch.cuda.get_device_capability() >= (8, 0)
    model = torch.nn.Linear(4, 5).cuda()
    x = torch.randn(4, device="cuda", generator=torch.Generator("cuda").manual_seed(1))
    before = model.bias.detach().clone()
    optimiser = torch.optim.SGD(model.parameters(), lr=1)
    Triple.apply(model(x)).sum().backward()
    optimiser.step()
    torch.cuda.synchronize()
    torch.testing.assert_close(model.bias.detach(), before - 3)


def test_a_move_copies_only_between_devices():
    array = numpy.ones(4, "f4")
    host = torch.from_numpy(array)
    for moved in (host.cuda(), host.to("cuda:0"), torch.as_tensor(array, device=0)):
        assert moved.to("cuda") is moved and moved.device == torch.device("cuda", 0)
        back = moved.cpu()
        scale[(1,)](moved, moved, 1, 4, 2)
        assert (moved.tolist(), back.tolist(), host.tolist()) == ([2] * 4, [1] * 4, [1] * 4)
        assert not back.is_cuda and not host.is_cuda


def test_a_computed_tensor_stays_on_its_device():
    device = torch.ones(4, device="cuda").sin()
    host = (torch.ones(4) * 2).clone()
    assert device.to(device.device) is device and not host.is_cuda
    assert host.cuda().data_ptr() != host.data_ptr() and host.to(device).is_cuda
    assert not torch.nn.Linear(2, 2).cuda().cpu().weight.is_cuda


def test_autocast_is_on_for_the_gpu():
    @torch.amp.custom_fwd(device_type="cuda", cast_inputs=torch.float64)
    def forward(context, x):
        return x.dtype

    x = torch.ones(2, 2, device="cuda")
    with torch.autocast("cuda", torch.bfloat16):
        assert torch.is_autocast_enabled() and torch.get_autocast_dtype("cuda") == torch.bfloat16
        assert (x @ x).dtype == torch.bfloat16 and forward(forward, x) == torch.float64


def test_a_compiled_function_runs_its_kernels():
    compiled = torch.compile(lambda x: Triple.apply(x.to(torch.float32)) + 1, fullgraph=True)
    assert compiled(torch.ones(2, device="cuda", dtype=torch.float16)).tolist() == [4, 4]


def test_the_default_device_may_be_the_gpu():
    with torch.device("cuda"):
        x = torch.ones(3)
    assert x.is_cuda and not torch.ones(3).is_cuda and Triple.apply(x).tolist() == [3] * 3


def test_strided_views_work_from_several_threads():
    matrix = torch.arange(64.0, device="cuda").reshape(8, 8)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        columns = list(pool.map(Triple.apply, matrix.T))
    assert torch.equal(torch.stack(columns, 1), 3 * matrix)


def test_a_norms_gradient_is_summed_in_32_bits():
    x = torch.randn(4096, 8, device="cuda", dtype=torch.float16)
    bias = torch.zeros(8, device="cuda", dtype=torch.float16, requires_grad=True)
    torch.nn.functional.layer_norm(x, (8,), torch.ones_like(bias), bias).sum().backward()
    assert bias.grad.tolist() == [4096] * 8


def test_tritons_benchmark_runs():
    x = torch.ones(8, device=triton.runtime.driver.active.get_active_torch_device())
    assert triton.testing.do_bench(lambda: Triple.apply(x), warmup=1, rep=1) > 0


def test_torchscript_still_knows_the_factories():
    def doubled(x):
        return torch.matmul(torch.ones(2, 2), x) + torch.zeros_like(x)

    assert torch.jit.script(doubled)(torch.ones(2)).tolist() == [2, 2]
