import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from iwsltmt.core.blas import one_blas_thread
from iwsltmt.core.threads import ordered_map
from iwsltmt.learn.kernel_pca import find_components


def blas_threads(*_):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_on_every_thread_and_the_callers_own_returns():
    @one_blas_thread
    def on_threads():
        return set().union(*ordered_map(one_blas_thread(blas_threads), range(20), 2))

    with threadpool_limits(2, "blas"):
        assert (on_threads(), blas_threads()) == ({1}, {2})


def test_components_do_not_depend_on_the_callers_threads():
    points, found = np.random.default_rng(0).normal(size=(300, 40)), set()
    gram = (points @ points.T) ** 2
    for threads in 1, 2:
        with threadpool_limits(threads, "blas"):
            found.add(find_components(gram, 20).axes.tobytes())
    assert len(found) == 1
