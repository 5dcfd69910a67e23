- paper: liao2019
  section: 4
  item: The continuous-time limit
  says: For a small step $\alpha$, gradient descent on the squared loss follows a linear differential equation.
  standing: reproduced
  checks: [flow-small-steps]
- paper: liao2019
  section: 4
  item: Equation (5)
  says: The solution is a matrix exponential applied to $\beta_0$ and to $(XX^\T)^{-1}Xy$.
  standing: corrected
  checks: [flow-equation-5, flow-singular, flow-small-steps]
- paper: liao2019
  section: 4
  item: The law of a test score
  says: Given $\beta$, a score of class $a$ is Gaussian, with mean $\beta^\T m_a$ and variance $\beta^\T C_a \beta$.
  standing: reproduced
  checks: [flow-gaussian-score]
- paper: liao2019
  section: 4
  item: Cauchy's formula
  says: A bilinear form of $\exp(XX^\T/n)$ is a contour integral of the resolvent.
  standing: reproduced
  checks: [flow-cauchy, cov-laplace]
- paper: liao2019
  section: 4
  item: General covariances
  says: The resolvent's known behaviour gives $\beta^\T m_a$ and $\beta^\T C_a \beta$ at every time.
  standing: reproduced
  checks: [cov-gaussian, cov-rate, cov-mnist-gaussians]
- paper: liao2019
  section: 4
  item: Identity covariance
  says: When $C_a = I$, the complex integrals reduce to real ones.
  standing: reproduced
  checks: [cov-isotropic, flow-library, flow-curve, flow-rate]
- paper: liao2019
  section: 4
  item: The over-training factor
  says: As $t \to \infty$ the flow reaches least squares, and performance falls by $\sqrt{1 - \min(p/n, n/p)}$.
  standing: corrected
  checks: [flow-best-margin, flow-factor, flow-factor-condition, flow-factor-amended]
- paper: liao2019
  section: 4
  item: Over-parametrisation
  says: Over-fitting is severe only when $p \approx n$, which favours over-parametrised networks.
  standing: approximate
  checks: [flow-factor, flow-best-ratio, cov-double-descent]
- paper: liao2019
  section: 4
  item: Figure 3
  says: The predicted training and test errors hold on MNIST, for $n = p = 784$ and $\alpha = 0.01$.
  standing: approximate
  checks: [flow-figure3-lines, flow-figure3, flow-figure3-weak, flow-raw-fails]
