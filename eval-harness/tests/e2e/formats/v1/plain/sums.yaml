- terms: [1, 2.5]
  expected: 3.5
- id: none
  terms: []
  expected: 0
