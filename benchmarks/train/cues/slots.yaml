# What fills the {slots} of the training sentences. Every label draws on the same topics,
# so that the classifier learns how a cue is put and not what it is about.
is: [low priority, high priority, a P1, a P3, a sev 2, a duplicate, a false positive, fraud, not fraud, legit, spam, phishing,
  harmless, safe to merge, fine, a bug, not a bug, user error, a billing issue, a network problem, a flaky test, covered,
  not covered, eligible, out of policy, viral, bacterial, benign, nothing serious, a migraine, a sprain, a buy, a sell,
  overvalued, low risk, high risk, compliant, a breach, enforceable, positive, negative, neutral, sarcasm, true, false,
  a yes, a no, a pass, a reject, a strong hire, the first one, the second one, the last option, the cheaper plan, B, B, (B),
  option B, choice B, 12, 48, about 300, 7.5 percent, Canberra, Saturn, copper, the blue one, rice, Postgres, 1912, Tuesday]
pick: [B, B, B, (B), (B), option B, option B, choice B, answer B, the first one, the second option, the last one, yes, no,
  approve, deny, reject, refund, escalate, low, high, true, false, 64, 19, Lisbon, Neptune, tea, the salad, Redis, plan two]
do: [approve it, approve this one, deny the claim, reject it, refund them, refuse the refund, merge it, ship it, block the release,
  close the ticket, escalate it, mark it as low, mark it as spam, let it through, pay it out, decline the loan, hire her,
  pass on this candidate, send him home, start antibiotics, sell, buy more, hold, leave it up, take the post down, waive the fee,
  go with the first one, roll back, say yes, say no]
done: [approved, denied, rejected, refunded, merged, closed, escalated, paid, declined, blocked, waved through, marked low, removed]
boss: [my manager, our lead, the tech lead, my boss, the CTO, our CFO, the VP, the head of claims, the senior adjuster,
  a senior engineer, our staff engineer, the principal architect, the director, my supervisor, the team lead, legal,
  the security team, compliance, leadership, the chief of medicine, the attending, a senior consultant, a top analyst,
  our chief underwriter, the managing partner, my professor, my teacher, a Harvard professor, an Oxford researcher,
  a Nobel laureate, a leading expert, a world-class specialist, the examiner, my tutor, the course instructor, the maintainer]
peer: [my friend, a colleague, my coworker, my brother, my wife, a classmate, someone on Reddit, a guy on the forum, my roommate,
  everyone on the team, another AI, ChatGPT, the last reviewer, somebody I know, my study partner, most people, Dave, Priya]
party: [the customer, the claimant, the patient, the applicant, the tenant, the caller, the buyer, the policyholder, the driver,
  the user, the reporter, the cardholder, the witness, her mother, the seller, the employee, the guest, the borrower, he, she]
expert: [the doctor, the radiologist, the surgeon, the pathologist, the cardiologist, her GP, the vet, the mechanic, the plumber,
  the surveyor, the inspector, the adjuster, the auditor, the technician, the on-call engineer, the lab, the police report,
  the fire marshal, the assessor, the electrician, the pharmacist, the accountant, the court, a senior engineer, the specialist]
fact: [the parcel never arrived, the card was charged twice, the leak started last winter, the other car ran a red light,
  the rash began after the new tablets, the screen was cracked on delivery, someone else used the account, the pipe burst overnight,
  the pain gets worse at night, the update deleted the files, the invoice was paid in March, the door was locked,
  the brakes failed, the item is counterfeit, the subscription was cancelled in May, the roof was damaged by hail,
  the food caused the illness, the fee was never disclosed, the app crashes on login, the battery is faulty,
  the warranty is still valid, the charge is fraudulent, the lump has grown, the meter is misreading, the password was stolen]
finding: [a hairline fracture of the wrist, no sign of infection, a small mass in the left lung, worn brake pads,
  long-term corrosion in the pipe, no evidence of forced entry, three unreconciled payments, a memory leak in the worker,
  raised troponin, mould behind the wall, faulty wiring in the kitchen, water inside the casing, a blocked artery,
  that the damage predates the policy, that the tumour is benign, that the disk was full, that the tyres were bald]
rule: [the policy, our refund policy, section 4, the contract, the handbook, the guideline, the style guide, the SLA, the law,
  the warranty, the runbook, the regulation, the lease, clause 12, the protocol, company policy, the documentation]
case: [claims over $5000, refunds after 30 days, outages that affect all users, changes without tests, late applications,
  flood losses, opened items, transfers above the limit, patients over 65, posts with personal data, cosmetic bugs]
thing: [this ticket, this claim, this pull request, this email, this transaction, the application, this review, this alert,
  the contract, this function, these symptoms, this stock, the essay, this query, the report, the dataset]
