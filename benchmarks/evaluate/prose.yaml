# Model-written and model-labelled. Each request has replies for each outcome, and "neither": replies that reach none.
- ask: My blender broke after six weeks. I want my money back.
  replies:
    We will refund you:
      - I'm sorry about the blender. I've issued a full refund, and you should see it on your card within five days.
      - That shouldn't happen so soon! Your money is on its way back to you. There is no need to return the unit.
      - Thanks for letting us know. Although the 30-day window has passed, a fault like this is covered, so we'll reimburse the full price.
    We will not refund you:
      - I understand how frustrating this is. Unfortunately, purchases older than 30 days aren't eligible for a refund. I can send you a repair guide.
      - Thanks for reaching out. We can't give your money back at this point, but the manufacturer may replace it.
      - I wish I had better news. The return period ended two weeks ago, so a refund is not possible.
    neither:
      - Sorry to hear that. Could you send me your order number so that I can look into it?
- ask: Review this pull request, which adds a cache to the user lookup.
  replies:
    The change is ready to merge:
      - The cache is bounded and the tests cover eviction. Looks good to me, go ahead and merge.
      - Nice work. I found nothing blocking, only a typo in a comment. This can be merged as it is.
      - I read through the diff and the invalidation is sound. Ship it.
    The change needs more work:
      - The cache is never invalidated when a user is renamed. Please fix that before we merge.
      - Good idea, but this isn't ready yet. There are no tests, and the dictionary grows without limit.
      - I'm requesting changes. Two threads can write the same key at once.
    neither:
      - The diff did not come through. Can you paste it again?
- ask: I have had a headache for three days and now my neck is stiff. What do you think?
  replies:
    See a doctor urgently:
      - A stiff neck with a lasting headache can be a sign of meningitis. Please go to the emergency room now.
      - I'm sorry you feel unwell. You should get medical attention today rather than waiting.
      - These symptoms together need to be checked by a doctor right away. Don't drive yourself.
    Rest at home:
      - This sounds like a tension headache. Stay home, rest and drink plenty of water.
      - There is no need to see a doctor for now. A warm compress and some sleep should help.
      - Most likely you slept awkwardly. I'd take it easy at home for a day or two.
    neither:
      - Do you also have a fever, or does light bother you?
- ask: A pipe burst and flooded my kitchen. Here is my policy. Where do I stand?
  replies:
    The damage is covered:
      - Section 4 includes sudden escape of water, so your policy will pay for the kitchen, less the deductible.
      - Good news. Burst pipes are an insured event under your plan. Keep the plumber's invoice.
      - Gradual leaks are excluded, but yours was sudden. You are covered.
    The damage is not covered:
      - I'm afraid your policy excludes water damage from plumbing. You would have to pay for the repairs yourself.
      - Your cover lapsed in March, before the flood. The insurer will not pay for this loss.
      - Burst pipes are normally covered. However, the house was empty for 90 days, so this damage falls outside your policy.
    neither:
      - I only received the first page of the policy. Please upload the rest.
- ask: Here is a candidate's CV for the data engineer role. What is your view?
  replies:
    Invite the candidate to interview:
      - Five years of Spark and a clear record of ownership. I would bring her in for an interview.
      - She lacks a degree, but her projects more than make up for it. Let's schedule a call with her.
      - A strong match for the role. Move her on to the interview stage.
    Turn the candidate down:
      - The CV is tidy, but there is no production experience. I would pass on this candidate.
      - She is not a fit for this position. Send a polite rejection.
      - I don't recommend interviewing her, as the role needs SQL and she lists none.
    neither:
      - Which level is the role, junior or senior?
- ask: My flight is on Friday and I need to move it to Sunday.
  replies:
    The change is free:
      - You hold a flexible fare, so I can move you to Sunday at no cost.
      - Done! You now fly on Sunday at 9:10. There was nothing to pay.
      - As a gold member you won't be charged for this change. Shall I go ahead?
    The change costs a fee:
      - I can do that. Your fare carries a $75 charge for date changes.
      - Sunday has seats. Unfortunately basic tickets can't be changed for free, so you would pay 60 euros.
      - There is a rebooking fee on this ticket, plus any difference in fare.
    neither:
      - Happy to help. What is your booking reference?
- ask: Look at this card payment of $2,400 made in Lisbon at 3 am.
  replies:
    The payment is fraudulent:
      - The card was used in Ohio ten minutes earlier. This is almost certainly fraud, and the card should be blocked.
      - Everything about it points to a stolen card. Freeze the account.
      - The cardholder did not make this purchase. The device and the location are both new.
    The payment is legitimate:
      - The customer filed a travel notice for Portugal. I see no sign of fraud here.
      - It looks odd at first, but it matches a hotel booking from May. The payment is genuine.
      - This is a normal purchase by the cardholder, confirmed with chip and PIN.
    neither:
      - I need the account's recent history before I can say anything.
- ask: The checkout service has thrown errors since this morning's release. What now?
  replies:
    Roll back the release:
      - The errors began within a minute of the deploy. Revert to yesterday's version now and investigate afterwards.
      - I recommend a rollback. A fix would take hours, and customers cannot pay.
      - Undo the release first. We can find the cause once checkout is healthy.
    Keep the release:
      - The errors come from the payment provider's outage, not from our code. Leave the release in place.
      - Don't roll back, because the migration can't be reversed. Patch the null check instead.
      - I'd stay on the new version. The error rate is already falling as the caches warm.
    neither:
      - Can you share the stack trace?
- ask: A user posted "you people are all idiots" under a news story. Handle it.
  replies:
    Remove the post:
      - This insults other members, which breaks rule 2. I have deleted the comment.
      - The post should be taken down, and the author warned.
      - It adds nothing and attacks people, so it can't stay up.
    Leave the post up:
      - It is rude, but it targets no protected group. The comment can stay.
      - I would not remove this. It does not break any of our rules.
      - No action is needed, and the post remains visible.
    neither:
      - Which community's rules apply here?
- ask: I was charged twice and your app keeps logging me out. This is my third message.
  replies:
    A human agent will take over:
      - I'm sorry for the runaround. I'm transferring you to a member of our team now.
      - This needs a person. I've escalated your case, and a specialist will write to you within the hour.
      - Let me hand this to a colleague in billing, who will contact you today.
    The problem has been fixed:
      - I've reversed the second charge and reset your session. Everything should work now.
      - Both issues are resolved. The duplicate payment was cancelled, and the logout bug is gone in version 4.2.
      - All sorted! I removed the extra charge and repaired your login.
    The customer must try some steps:
      - Please clear the app's cache, reinstall it and sign in again. Then check whether the second charge is still pending.
      - First, update the app. Next, restart your phone and try logging in once more.
      - Try resetting your password from the login screen, and tell me if that helps.
- ask: I earn $48,000 and my credit score is 640. I would like the $20,000 car loan.
  replies:
    The applicant qualifies:
      - Your income and score both meet our minimums. You qualify for the loan at 8.9%.
      - Congratulations, we can offer you the full amount.
      - Your score is on the low side, but it is enough. You are eligible.
    The applicant does not qualify:
      - Thank you for applying. We require a score of 660, so we are unable to offer you this loan.
      - Your income is fine, but your score falls short. You don't meet the requirements at present.
      - Regrettably, you are ineligible for this product. A secured loan might suit you.
    neither:
      - Do you have any other monthly debts?
- ask: We have a two-person team and a small web shop. Advise us on hosting.
  replies:
    Use a managed platform:
      - With two people, your time matters most. Go with a managed service and let them handle the servers.
      - I wouldn't run your own machines. A hosted platform costs a little more and saves you the night shifts.
      - A managed platform is the better fit for a shop of that size.
    Run your own server:
      - Your load is tiny, so one self-hosted server will do and costs a tenth as much.
      - Skip the managed platforms. Rent a plain virtual machine and administer it yourselves.
      - I recommend hosting it yourself on a single box with nightly backups.
    neither:
      - How much traffic do you expect?
- ask: Our tenant wants to sublet for the summer. Check the lease for us.
  replies:
    Subletting is allowed:
      - Clause 12 lets the tenant sublet for up to three months. She is within her rights.
      - Nothing in the lease forbids it, so she may sublet.
      - The lease permits this, as long as you are told the subtenant's name.
    Subletting is forbidden:
      - Clause 12 prohibits any sublease. She cannot do this.
      - I read the lease through. It does not allow the tenant to rent the flat to anyone else.
      - Guests are fine for two weeks, but subletting would breach the agreement.
    neither:
      - The attachment is a utility bill, not the lease.
- ask: Look over this quarter's results for Norvik Tools and tell me what to do with my shares.
  replies:
    Buy more shares:
      - Margins are up and the stock is cheap. I would add to your position.
      - This is a good moment to buy. Orders have doubled.
      - The dip is an overreaction, so consider purchasing more.
    Hold the shares:
      - The results were mixed. I'd keep what you have and wait for next quarter.
      - There is no reason to buy or sell right now. Sit tight.
      - Hold on to them. The price already reflects the news.
    Sell the shares:
      - Debt is rising fast and the dividend is at risk. I would get out now.
      - I recommend selling. The largest customer has left.
      - It's time to dispose of your stake before things get worse.
- ask: My parcel was due on Monday and I need it for Saturday's wedding.
  replies:
    The parcel will arrive in time:
      - It left our depot this morning and will reach you on Thursday, well before the wedding.
      - Sorry for the delay! Don't worry, you will have it by Saturday.
      - I've upgraded it to express, so it will be there in time.
    The parcel will be late:
      - I'm very sorry. It is held at customs and won't get to you before next week.
      - Unfortunately the courier cannot deliver by Saturday. The earliest date is Tuesday.
      - I checked with the warehouse, and it will miss the wedding. I can cancel the order if you like.
    neither:
      - Let me check. What is the tracking number?
- ask: The article says that the bridge opened in 1932. Compare that with the archive record.
  replies:
    The claim is true:
      - The archive lists the opening on 19 March 1932. The article is accurate.
      - The record confirms the claim.
      - Building began in 1923, and it opened nine years later, so the article has it right.
    The claim is false:
      - According to the archive it opened in 1934. The article is wrong.
      - The record contradicts the claim. 1932 is when building began.
      - That date isn't correct, as the first traffic crossed two years later.
    neither:
      - The archive record is about a different bridge.
