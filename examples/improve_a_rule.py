"""A rule of thumb becomes a network, and data then moves its lines to where they belong."""

import numpy as np

import limen
from limen.learn import MLPClassifier

# People are comfortable in a slanted patch of temperature and humidity: damp air feels warmer.
chance = np.random.default_rng(0)
X = chance.uniform([10, 0], [35, 100], (2400, 2))
felt = X[:, 0] + 0.06 * (X[:, 1] - 50)
comfortable = (felt > 19) & (felt < 27) & (X[:, 1] > 22) & (X[:, 1] + X[:, 0] < 97)
seen, held = slice(400), slice(400, None)

guess = "inputs: heat, damp; fine = heat >= 20 & heat <= 25 & damp >= 30 & damp <= 60"
rule = limen.build(limen.Region(guess))
model = MLPClassifier(init=rule).fit(X[seen], comfortable[seen])

before = (rule(X[held])[:, 0] == comfortable[held]).mean()
after = model.score(X[held], comfortable[held])
print(f"The rule, of {rule.n_units} units, is right {before:.1%} of the time.")
print(f"After 400 examples, the same {model.network_.n_units} units are right {after:.1%}.")
