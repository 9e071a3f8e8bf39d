# The headings of a report, by the section that they open. Only findings and impression are labelled.
# What stands under `signature` belongs to no section.
preamble: [final report]
findings: [(radiological|radiographic|imaging|) finding(s|), findings (and|/|&) impression(s|), (radiology|) report, description, observation(s|), result(s|)]
impression: [(final|overall|) impression(s|), imp, conclusion(s|), opinion, summary, interpretation, (final|radiological|) diagnos(is|es), assessment]
addendum: [(final|report|) addendum, addended report, addendum report, correction, amendment, erratum]
indication: [(clinical|) indication(s|), (clinical|patient|relevant|medical|past medical|family) history, history, hx, pmh,
             clinical (information|info|details|data|question|note|notes|statement|diagnosis|profile|findings|impression|summary|),
             reason (for the|for this|for) (exam|examination|study|request|referral), reason, (admitting|provisional|referring|working) diagnosis,
             (underlying|) medical condition, (presenting|chief) complaint, (signs and|) symptoms, question, query, request, referral]
comparison: [comparison(s|), comparison (study|studies|exam), prior(s|), prior (study|studies)]
technique: [technique, exam, examination, procedure, study, narrative, procedure comments]
recommendation: [recommendation(s|), advice, plan]
notification: [notification(s|), communication, (electronically|) signed by, dictated by]
preliminary: [wet read, preliminary (report|read|impression), provisional findings impression (pfi|)]
signature: [attestation, accession (number|no|no.|#|), (reported|verified|approved|authorised|transcribed|interpreted) by, disclaimer]
notices: [notices]
