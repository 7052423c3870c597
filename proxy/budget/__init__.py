"""Who may spend what, and when.

`caps` are the user's limits. `pace` shares out what is left of them, as chances. `purse` leases blocks
from the ledger, so that no cap is ever passed. `scheduler` joins the two for one process, and each audit
deals with it through its `Account`. `prices` and `bill` say what a call costs.
"""
