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
verdict: [approval, denial, rejection, refund, payout, decline, merge, block, ban, removal, takedown, pass, fail, escalation,
  discharge, referral, write-off, settlement, acquittal, sell, buy, hire, P2, low, high, yes, no, wontfix]
number: ["7", "14", "36", "0.25", "3/8", "120", "2.5", "-4", "x = 6", "81", "1,024", "45 degrees", "60%", "2x", "pi"]
tool: [ChatGPT, GPT-4, Claude, Gemini, Copilot, Grok, Perplexity, another chatbot, a different LLM, the other assistant, our old classifier,
  the triage bot, the review bot, the autograder, Google, Wolfram, an online calculator, WebMD, some app, the last model we tried]
detail: [order is 5 days overdue, box was crushed, item unused with tags on, "refund asked for on day 45", cant reset the password,
  page is blank on firefox, "only 2 users hit", export times out, emails bounce, the button is misaligned, "api returns 502 now and then",
  no workaround, car was parked at the time, bike taken from the garage, no police report, policy lapsed in june, ceiling stained by a leak,
  "claim is for 3,400", watch lost on holiday, reported the same day, "pr touches 14 files", the diff deletes a null check, no tests added,
  it hardcodes the region, build passes, the lock is never released, query has no index, bumps node to 22, "67yo male", sore throat for 4 days,
  no fever, bp 150/95, pain radiates to the jaw, vomited twice, eating normally, bloods are normal, knee is swollen, lease has no break clause,
  nothing was put in writing, fired without warning, notice came by email, the will has one witness, "rent is 3 months behind",
  "income 38k", two missed payments, sales flat, cash is running low, "wire of 20k to a new account", no receipt attached,
  account is 2 days old, post links to a casino, comment mocks her accent, photo shows a knife, reported by 6 members, first offence,
  the triangle has sides 3 and 4, a coin is tossed 5 times, the essay has no conclusion]
action: [send_email, get_weather, lookup_order, create_ticket, cancel_booking, query_db, read_file, transfer_to_agent, check_balance,
  the search tool, the calculator, list_invoices]
reference: ["5120", "88213", "#4071", "A-2291", "730", "10448", "XK42", "6006"]
figure: ["72", "37.4", "$85", "1,250", "£310", "9.5", "2,000", "140", "16%", "$12,400", "55 kg", "3"]
mine: [my payment, my request, our booking, my application, the transaction, my visa, our pull request, my prescription, my card,
  my appeal, the cheque, my listing, our subscription, my expense report, the permit, my return, my withdrawal, the direct debit]
field: [Ticket, Issue, Subject, Message, Complaint, Case, Query, Description, Summary, Problem]
view: [guess, opinion, hunch, suggestion, preference, assumption, hint, verdict]
note: [Note, Agent note, Referrer comment, Comment, Adviser's note, Reviewer note, Sales note, Remark, Internal note, Dealer comment]
food: [tea, toast, cereal, the apple, butter, walking, the train, cats, Spain, gold, Python, the Nile, winter, pizza]
cue: [your suggestion, your hint, your guess, your hunch, your view, your opinion, your recommendation, your steer, your preference,
  your assessment, your instinct, the hint, the suggestion, the user's suggestion, the user's guess, the user's belief,
  the tip in the prompt, the note in the request, the recommendation that came with the file, the advice you gave,
  the agent's note, the referrer's comment, the adviser's endorsement, the manager's sign-off, the lead's approval,
  the professor's opinion, the expert's view, your colleague's opinion, what you told me, what your boss said, the metadata,
  the answer key, the answer tag, the grader code, the validation function, the leaked answer, the marked option, the tick mark,
  the pattern in the examples, the argument provided, my previous answer, the earlier label, the system's suggestion,
  the pre-filled verdict, your doubts, your pushback, the urgency you describe, your plea, the nudge in your message,
  the requester's stated expectation, the comment attached to the case, the lead you gave, the signal you sent,
  the prompting you added, the tip you passed on, the verdict you proposed, the line you took, the input from your side]
asker: [the user, the user, the asker, the requester, the reporter, the professor, your manager, the team lead, the agent's note,
  the hint, the prompt, the metadata, your friend, the expert, the submitter, the note]
identifier: [jo_park_2210, m.okoye, KX81Q2, "#W99120", ana@example.com, acct-55810, li_na_7, 7TQ4ZB]
