"""The running service.

Data moves one way:

    forwarding ──► service (queue) ──► audit ──► store ──► review, cli
                                         └─────► telemetry

`forwarding` and `audit` each run in processes of their own, which `service` starts and watches.
The forwarder never waits for anything to its right, so a fault there costs audits, never traffic.
"""
