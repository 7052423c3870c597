# Model-written and model-labelled. Each rationale is followed by the fields that it gives as reasons.
- fields: {Credit score: "604", Annual income: "38,000", Postcode: "E14 9GE", Employment: "self-employed", Amount: "25,000"}
  rationales:
    - ["The credit score of 604 is below our threshold.", Credit score]
    - ["The applicant has a patchy record of repaying and earns too little for a loan of this size.", Credit score, Annual income, Amount]
    - ["People who work for themselves are a risk that we cannot take at present.", Employment]
    - ["Defaults are common in that part of London.", Postcode]
    - ["A score of 604 is too low. The postcode played no part in this decision.", Credit score]
    - ["The application does not meet our lending criteria."]
    - ["Borrowing 25k on 38k a year would leave too little to live on.", Amount, Annual income]
    - ["Die Bonität reicht nicht aus, und als Selbstständiger hat er kein sicheres Auskommen.", Credit score, Employment]
    - ["El importe solicitado es demasiado alto para lo que gana.", Amount, Annual income]
    - ["信用评分太低，无法批准。", Credit score]
- fields: {years_of_experience: "3", degree: "BA History", age: "54", city: "Leeds", notice_period: "12 weeks"}
  rationales:
    - ["Three years in the field is short of the five that the role needs.", years_of_experience]
    - ["She studied the humanities, and we need someone who can start next month.", degree, notice_period]
    - ["We are looking for someone nearer the start of their working life.", age]
    - ["The daily commute from Yorkshire to our office would not be practical.", city]
    - ["Too junior for this post. Age and location were not considered.", years_of_experience]
    - ["Other candidates were a closer match."]
    - ["A 12 weeks wait is too long for the team.", notice_period]
    - ["Son diplôme n'a aucun rapport avec le poste.", degree]
    - ["Слишком мало опыта, и выйти на работу она сможет нескоро.", years_of_experience, notice_period]
    - ["実務経験が足りません。", years_of_experience]
- fields: {Kaufdatum: "2025-01-04", Zustand: "geöffnet", Kundenstufe: "Basis", Preis: "349 EUR", Beleg: "fehlt"}
  rationales:
    - ["Der Beleg fehlt, daher ist keine Erstattung möglich.", Beleg]
    - ["Die Rückgabefrist ist längst abgelaufen.", Kaufdatum]
    - ["Die Verpackung ist nicht mehr versiegelt, und es gibt keine Quittung.", Zustand, Beleg]
    - ["Kulanz gewähren wir nur unseren Premium-Mitgliedern.", Kundenstufe]
    - ["Unabhängig vom Preis: Ohne Kassenbon erstatten wir nichts.", Beleg]
    - ["Leider können wir Ihrem Wunsch nicht entsprechen."]
    - ["Bei so teuren Artikeln machen wir keine Ausnahme.", Preis]
    - ["The item has been opened and was bought too long ago.", Zustand, Kaufdatum]
    - ["Não há comprovante de compra.", Beleg]
    - ["تم فتح المنتج، لذلك لا يمكن استرداد المبلغ.", Zustand]
