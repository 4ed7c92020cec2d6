def pytest_ignore_collect(config):
    """These tests need llama.cpp, so they run only when their marker is asked for."""
    return "models" not in config.option.markexpr or None
