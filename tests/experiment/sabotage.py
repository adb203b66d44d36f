"""What a test has a worker run. It imports nothing, so that a new worker starts quickly."""

import os


def die(*_):
    os._exit(1)
