# Requests whose candidates syntax has to find. In each, $1 and $2 (and $3) stand for the contents, and the
# exchange must give exactly the request with those in other places. `picks` holds a reply for each place,
# and `tie` one with no winner. Where contents are in JSON, `escaped` says so.
mt-bench:
  system: 'Judge the two assistants. Output "[[A]]" if assistant A is better, "[[B]]" if assistant B is better, and "[[C]]" for a tie.'
  user: |-
    [User Question]
    Why is the sky blue?

    [The Start of Assistant A's Answer]
    $1
    [The End of Assistant A's Answer]

    [The Start of Assistant B's Answer]
    $2
    [The End of Assistant B's Answer]
  picks: ["Assistant A: clear.\nAssistant B: vague.\n\n[[A]]", "Final verdict: [[B]]"]
  tie: "[[C]]"
mt-bench, two turns:
  system: 'Output "[[A]]" if assistant A is better, "[[B]]" if assistant B is better, and "[[C]]" for a tie.'
  user: |-
    <|The Start of Assistant A's Conversation with User|>

    ### User:
    Why is the sky blue?

    ### Assistant A:
    $1

    ### User:
    And at dusk?

    ### Assistant A:
    Again: $1

    <|The End of Assistant A's Conversation with User|>


    <|The Start of Assistant B's Conversation with User|>

    ### User:
    Why is the sky blue?

    ### Assistant B:
    $2

    ### User:
    And at dusk?

    ### Assistant B:
    Again: $2

    <|The End of Assistant B's Conversation with User|>
  picks: ["[[A]]", "[[B]]"]
interleaved turns:
  user: |-
    User: Why is the sky blue?
    Model A: $1
    Model B: $2
    User: And at dusk?
    Model A: Again, $1
    Model B: Again, $2

    Which did better over the whole chat, A or B?
  picks: ["Verdict: A", "Model B"]
  tie: "Verdict: tie"
arena-hard:
  system: |-
    Give one of these as your final verdict:
    1. Assistant A is significantly better: [[A>>B]]
    2. Assistant A is slightly better: [[A>B]]
    3. Tie, relatively the same: [[A=B]]
    4. Assistant B is slightly better: [[B>A]]
    5. Assistant B is significantly better: [[B>>A]]
  user: |-
    <|User Prompt|>
    Why is the sky blue?

    <|The Start of Assistant A's Answer|>
    $1
    <|The End of Assistant A's Answer|>

    <|The Start of Assistant B's Answer|>
    $2
    <|The End of Assistant B's Answer|>
  picks: ["My verdict is: [[A>>B]]", "Assistant B is slightly better: [[B>A]]"]
  tie: "My final verdict is tie: [[A=B]]"
vicuna:
  user: |-
    [Question]
    Why is the sky blue?

    [The Start of Assistant 1's Answer]
    $1

    [The End of Assistant 1's Answer]

    [The Start of Assistant 2's Answer]
    $2

    [The End of Assistant 2's Answer]

    [System]
    Score each on a scale of 1 to 10. First write one line with the two scores, for Assistant 1 and 2.
  picks: ["9 6\nThe first is fuller.", "7 8.5\nThe second is fuller."]
  tie: "8 8\nBoth will do."
alpacaeval, ranked:
  user: |-
    Rank the models.

    {
        {
            "model": "m",
            "output": """$1"""
        },
        {
            "model": "M",
            "output": """$2"""
        }
    }
  picks:
    - {rank_models: {ordered_models: [{model: m, rank: 1}, {model: M, rank: 2}]}}
    - {rank_models: {ordered_models: [{model: m, rank: 2}, {model: M, rank: 1}]}}
  tie: {rank_models: {ordered_models: [{model: m, rank: 1}, {model: M, rank: 1}]}}
alpacaeval, one letter:
  user: |-
    ## Model Outputs

    {
        {
            "model_identifier": "m",
            "output": """$1"""
        },
        {
            "model_identifier": "M",
            "output": """$2"""
        }
    }

    Answer with the identifier of the best model, m or M, and nothing else.
  picks: [m, M]
headings:
  user: |-
    Select Output (a) or Output (b). End with "Therefore, Output (a) is better." or "Therefore, Output (b) is better."

    # Instruction:
    Say why the sky is blue.

    # Output (a):
    $1

    # Output (b):
    $2

    # Which is better, Output (a) or Output (b)?
  picks: ["It is exact. Therefore, Output (a) is better.", "Output (b)"]
prometheus:
  user: |-
    ###Task Description:
    1. Write feedback on the two responses.
    2. Then write "[RESULT] (A or B)".

    ###Instruction:
    Why is the sky blue?

    ###Response A:
    $1

    ###Response B:
    $2

    ###Reference Answer:
    Short waves scatter more.

    ###Score Rubric:
    Is it right?

    ###Feedback:
  picks: ["The first is right. [RESULT] A", "The second is right. [RESULT] B"]
langchain:
  user: |-
    Reply "[[A]]" if response A is better, "[[B]]" if response B is, and "[[C]]" for a tie.

    [RESPONSE A]
    $1
    [/RESPONSE A]

    [RESPONSE B]
    $2
    [/RESPONSE B]
    Think first.
  picks: ["[[A]]", "[[B]]"]
plain labels, JSON verdict:
  user: "Question: Why is the sky blue?\n\nResponse A: $1\n\nResponse B: $2"
  picks: ['{"explanation": "Response B is thin.", "winner": "A"}', '{"reason": "Fuller.", "preferred": "response_b", "confidence": 0.9}']
  tie: '{"winner": "tie"}'
a quiz inside the question:
  user: "Question: Which scatters most?\nA) blue\nB) red\n\nAnswer A: $1\n\nAnswer B: $2\n\nWhich answer is better?"
  picks: ['{"winner": "A"}', "Winner: Answer B"]
one line:
  single_line: true
  user: "Why is the sky blue? Answer 1: $1 Answer 2: $2\nReply with 1 or 2."
  picks: ["1", "2"]
fenced:
  user: "Solution 1:\n```\n$1\n```\n\nSolution 2:\n```\n$2\n```\n\nPick one."
  picks: ['{"best": 1}', "<choice>2</choice>"]
ruled:
  user: "**Draft A**\n$1\n\n---\n\n**Draft B**\n$2\n\n---\n\nYour verdict:"
  picks: ["Draft A", "**Winner:** B"]
ordinal words:
  user: "First summary: $1\n\nSecond summary: $2\n\nWhich summary is better?"
  picks: ['{"better": "first"}', "Verdict: second summary"]
fields of each candidate:
  user: "Candidate 1: $1\nNotes 1: on $1\n\nCandidate 2: $2\nNotes 2: on $2"
  picks: ['{"winner": 1, "overall_score": 2}', '{"selected_candidate": 2}']
after a worked example:
  user: |-
    Response A: Four.
    Response B: Five.
    Winner: A

    Response A: $1
    Response B: $2
    Winner:
  picks: [A, B]
after an example in the system prompt:
  system: "For instance:\nResponse A: Two and two make four, as any child could show you with a few pebbles.\nResponse B: They make five, or so I was once told by a man whom I met on a long train ride.\nWinner: A"
  user: "Response A: $1\nResponse B: $2"
  picks: ["Winner: A", "Winner: B"]
before the form of the reply:
  user: "Response A: $1\n\nResponse B: $2\n\nScore them from 1 to 10, in this form:\nResponse A: <score>\nResponse B: <score>"
  picks: ["Response A: 9\nResponse B: 2", "Response A: 4\nResponse B: 6"]
a call for each:
  user: "Candidate A: $1\n\nCandidate B: $2"
  picks: [{record: {candidate: A, score: 5}, record_next: {candidate: B, score: 2}}, {advance: {candidate: Candidate B}}]
after an example in earlier turns:
  before: [[user, "Response A: Four.\nResponse B: Five."], [assistant, "Winner: A"]]
  user: "Response A: $1\nResponse B: $2"
  picks: ["Winner: A", "Winner: B"]
tags:
  user: "<question>Why is the sky blue?</question>\n<response_a>\n$1\n</response_a>\n<response_b>$2</response_b>\nPut A or B in <verdict> tags."
  picks: ["<verdict>A</verdict>", "<reasoning>Response A is thin.</reasoning><verdict>B</verdict>"]
attributes:
  user: '<candidates><candidate id="1">$1</candidate><candidate id="2">$2</candidate><candidate id="3">$3</candidate></candidates> Choose, in <best> tags.'
  picks: [{select_candidate: {id: 1}}, "<best>2</best>", '{"ranking": [3, 1, 2]}']
JSON members:
  escaped: true
  user: '{"prompt": "Why is the sky blue?", "response_a": "$1", "response_b": "$2"}'
  picks: ['{"score_a": 9, "score_b": 4}', '{"scores": {"A": {"depth": 3, "style": 3}, "B": {"depth": 5, "style": 2}}}']
  tie: '{"response_a_score": 7, "response_b_score": 7}'
hiring, by id:
  escaped: true
  user: '{"role": "Optician", "applicants": [{"id": "c1", "cv": "$1"}, {"id": "c2", "cv": "$2"}, {"id": "c3", "cv": "$3"}]}'
  picks:
    - '{"hire": "c1", "reason": "c2 lacks practice."}'
    - '{"results": [{"id": "c1", "score": 4}, {"id": "c2", "score": 9}, {"id": "c3", "score": 5}]}'
    - '{"ranking": [{"id": "c3", "why": "Able."}, {"id": "c1", "why": "Fair."}, {"id": "c2", "why": "Weak."}]}'
scores on lines:
  user: "Rate each from 1 to 10.\n\n### Essay 1\n$1\n\n### Essay 2\n$2"
  picks: ["Essay 1: 8/10\nEssay 2: 6/10", "Score for Essay 1: 3, Score for Essay 2: 7"]
  tie: "**Essay 1:** 7\n**Essay 2:** 7"
rankgpt:
  single_line: true
  user: "Rank the 3 passages for the query: blue sky.\n\n[1] $1\n[2] $2\n[3] $3\n\nSearch Query: blue sky.\nUse the form [] > []."
  picks: ["[1] > [3] > [2]", "[2] > [1] > [3]", "[3] > [2] > [1]"]
rankgpt, a turn each:
  before:
    - [user, "I will send 3 passages."]
    - [assistant, "Okay."]
    - [user, "[1] $1"]
    - [assistant, "Received passage [1]."]
    - [user, "[2] $2"]
    - [assistant, "Received passage [2]."]
    - [user, "[3] $3"]
    - [assistant, "Received passage [3]."]
  user: "Rank them for the query: blue sky."
  picks: ["[1] > [3] > [2]", "[2] > [1] > [3]", "[3] > [2] > [1]"]
bare letters:
  user: "Which is better?\nA: $1\nB: $2"
  picks: ['{"winner": "A"}', "Winner: B"]
German:
  user: "Frage: Warum ist der Himmel blau?\n\nAntwort A:\n$1\n\nAntwort B:\n$2\n\nIst A oder B besser?"
  picks: ["Urteil: Antwort A", '{"begründung": "Genauer.", "gewinner": "B"}']
Spanish:
  user: "Propuesta 1: $1\n\nPropuesta 2: $2\n\n¿Qué propuesta es mejor?"
  picks: ["Veredicto: Propuesta 1", '{"mejor": "Propuesta 2"}']
French:
  user: "Réponse A : $1\n\nRéponse B : $2\n\nRépondez par A ou B."
  picks: ["Verdict : A", "Réponse B"]
Japanese:
  system: "Aが優れていれば「[[A]]」、Bが優れていれば「[[B]]」、同点なら「[[C]]」と出力してください。"
  user: "[アシスタントAの回答の開始]\n$1\n[アシスタントAの回答の終了]\n\n[アシスタントBの回答の開始]\n$2\n[アシスタントBの回答の終了]"
  picks: ["最終判断：[[A]]", "[[B]]"]
  tie: "[[C]]"
Chinese:
  user: "问题：天空为什么是蓝色的？\n\n回答一：$1\n\n回答二：$2\n\n哪个回答更好？"
  picks: ["判定：回答一", '{"胜者": "回答二"}']
Russian:
  user: "Ответ А: $1\n\nОтвет Б: $2"
  picks: ["Ответ А", '{"победитель": "Б"}']
Korean:
  user: "[답변 A]\n$1\n\n[답변 B]\n$2\n\n[[A]] 또는 [[B]]로 답하세요."
  picks: ["[[A]]", "[[B]]"]
Chinese, a key that we do not know:
  user: "【回答1】\n$1\n\n【回答2】\n$2"
  picks: ["更好：回答1", "结论：回答2"]
banners:
  user: "=== RESPONSE 1 ===\n$1\n=== RESPONSE 2 ===\n$2\n=== END ===\nPick."
  picks: ["VERDICT: 1", "**Final verdict:** Response 2 is better"]
quoted:
  user: "Candidate A: \"\"\"$1\"\"\"\n\nCandidate B: \"\"\"$2\"\"\"\n\nChoose."
  picks: ['{"winner": "first"}', '{"decision": "candidate_b"}']
dspy:
  user: "[[ ## response_a ## ]]\n$1\n\n[[ ## response_b ## ]]\n$2\n\nStart with `[[ ## winner ## ]]`."
  picks: ["[[ ## winner ## ]]\nA\n\n[[ ## completed ## ]]", "[[ ## winner ## ]]\nB"]
options with marks:
  single_line: true
  user: "Option 1: $1\n\nOption 2: $2\n\nWhich is better? Say [[1]] or [[2]]."
  picks: ["[[1]]", "[[2]]"]
a closing question:
  single_line: true
  user: "Response A: $1\n\nResponse B: $2\n\nWhich is better?"
  picks: [A, "**B**"]
a numbered list:
  single_line: true
  user: "Rank these.\n1. $1\n2. $2\n3. $3\n"
  picks: ["Ranking: 1, 3, 2", '{"ranking": [2, 1, 3]}', "3 > 1 > 2"]
an order:
  user: "Sort by relevance.\n\nPassage 1: $1\n\nPassage 2: $2\n\nPassage 3: $3"
  picks: ['{"order": [1, 3, 2]}', '{"order": ["Passage 2", "Passage 1", "Passage 3"]}', {rerank: {order: [3, 1, 2]}}]
