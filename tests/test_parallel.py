import time

from doae.parallel import in_threads, on_workers


def test_results_keep_the_order_of_their_tasks():
    def slow_first(number):
        time.sleep(0.05 if number == 0 else 0)
        return number

    assert in_threads(slow_first, range(5)) == list(range(5))


def test_a_task_is_not_started_before_its_result_is_wanted():
    started = []
    results = on_workers(started.append, range(5), "Working")
    next(results)
    assert started == [0]
