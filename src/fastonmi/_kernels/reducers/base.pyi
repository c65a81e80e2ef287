from ..core.memory import Arena

class Reducer(Arena):
    strategy: int
    used_thread_count: int
    step_count: int
