"""What saidwhy costs the traffic that passes through it, beside other proxies."""
