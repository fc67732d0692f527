#!/usr/bin/env Rscript
# A logistic regression on 400,000 rows and 30 columns.
set.seed(1)
rows <- 400000
x <- matrix(rnorm(rows * 30), rows)
y <- rbinom(rows, 1, plogis(x %*% seq(-0.3, 0.3, length.out = 30)))
fit <- glm(y ~ ., family = binomial, data = data.frame(y, x))
cat(sprintf("%.1f\n", deviance(fit)))
