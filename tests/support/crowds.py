"""Providers' limiters and servers as plain arithmetic, for use with a real clock or a made-up one."""

import math
from collections import deque


class Limiter:
    """`size` tokens every `period` seconds."""

    def __init__(self, size, period):
        self.size, self.period = size, period

    def admit(self, tokens, now):
        """Whether it was let in, and the reply's headers."""
        if admitted := tokens <= self.remaining(now):
            self.take(tokens, now)
        return admitted, {
            "x-ratelimit-limit-tokens": str(self.size),
            "x-ratelimit-remaining-tokens": str(int(self.remaining(now))),
            "x-ratelimit-reset-tokens": f"{self.reset(now):.3f}s",
        }


class Bucket(Limiter):
    full_at = -math.inf

    def remaining(self, now):
        return self.size * (1 - self.reset(now) / self.period)

    def take(self, tokens, now):
        self.full_at = max(self.full_at, now) + self.period * tokens / self.size

    def reset(self, now):
        return max(0, self.full_at - now)


class FixedWindow(Limiter):
    window, used = None, 0

    def remaining(self, now):
        if now // self.period != self.window:
            self.window, self.used = now // self.period, 0
        return self.size - self.used

    def take(self, tokens, now):
        self.used += tokens

    def reset(self, now):
        return self.period - now % self.period


class SlidingWindow(Limiter):
    """It resets when all that it has counted is out of the window."""

    def __init__(self, size, period):
        super().__init__(size, period)
        self.taken = deque()

    def remaining(self, now):
        while self.taken and self.taken[0][0] <= now - self.period:
            self.taken.popleft()
        return self.size - sum(tokens for _, tokens in self.taken)

    def take(self, tokens, now):
        self.taken.append((now, tokens))

    def reset(self, now):
        return self.taken[-1][0] + self.period - now if self.taken else 0


class CreepingWindow(SlidingWindow):
    """A sliding window that names the next moment at which anything leaves it."""

    def reset(self, now):
        return self.taken[0][0] + self.period - now if self.taken else 0
