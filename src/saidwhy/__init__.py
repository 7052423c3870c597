"""Did the model say why it really answered that way?

`saidwhy.detectors` is the library; `saidwhy.proxy` is the service built on it.
"""

__version__ = "0.2.0"
