format_version: 1
synonyms:
  on: [atop]
inverses:
  tow: towed by
kinds:
  tug: [boat]
fits:
  tow: {subjects: [tug]}
