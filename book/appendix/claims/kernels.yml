- paper: liao2019
  section: 2
  item: Table 1, coefficients
  says: Closed forms of $d_1$ and $d_2$ for six activations.
  standing: reproduced
  checks: [taylor-table1, taylor-coefficients]
- paper: liao2019
  section: 3
  item: Hypothesis 2
  says: Under these growth rates, telling the classes apart is neither trivial nor impossible.
  standing: reproduced
  checks: [taylor-critical]
- paper: liao2019
  section: 3
  item: Expansion of a squared length
  says: $\|x_i\|^2$ is $\tau$ plus terms of order $p^{-1/2}$ and $p^{-1}$.
  standing: reproduced
  checks: [taylor-orders]
- paper: liao2019
  section: 3
  item: Text before Theorem 2
  says: $\|\Phi - \tilde\Phi\| \to 0$, with no centring.
  standing: corrected
  checks: [taylor-needs-centring]
- paper: liao2019
  section: 3
  item: Theorem 2
  says: The centred kernel of a Gaussian mixture has the explicit equivalent $\tilde\Phi_c$ in operator norm.
  standing: reproduced
  checks: [taylor-rate, taylor-eigenvalues, taylor-library, taylor-shapes]
- paper: liao2019
  section: 3
  item: Theorem 2, $d_0$
  says: $d_0$ does not affect performance and is omitted.
  standing: corrected
  checks: [taylor-needs-d0, taylor-erf-d0]
- paper: liao2019
  section: 3
  item: The three groups
  says: An activation sees the means, the covariances or both, as $d_1$ and $d_2$ vanish or not.
  standing: reproduced
  checks: [taylor-groups, taylor-four-classes]
- paper: liao2019
  section: 3
  item: Extension to real data
  says: Theorem 2 carries over faithfully from Gaussian mixtures to real data.
  standing: approximate
  checks: [mnist-signal]
- paper: liao2019
  section: 3
  item: MNIST is mean-dominated
  says: $\|M^\top M\|$ is about twice $\|tt^\top + 2S\|$.
  standing: reproduced
  checks: [mnist-mean-dominated, mnist-separation-library]
- paper: liao2019
  section: 3
  item: EEG is covariance-dominated
  says: $\|tt^\top + 2S\|$ is about 100 times $\|M^\top M\|$.
  standing: approximate
  checks: [eeg-covariance-dominated]
- paper: liao2019
  section: 3
  item: The EEG samples
  says: The samples are time series.
  standing: corrected
  checks: [eeg-instants, eeg-not-windows, eeg-windows-worse]
- paper: liao2019
  section: 3
  item: Table 2, protocol
  says: The accuracies come from clustering $\Phi_c$ with $n = 128$.
  standing: corrected
  checks: [mnist-not-exact, eeg-not-exact]
- paper: liao2019
  section: 3
  item: Table 2, MNIST
  says: Mean-oriented activations score about 87%, ReLU 82% and covariance-oriented ones about 58%.
  standing: approximate
  checks: [mnist-ranking, mnist-relu-between]
- paper: liao2019
  section: 3
  item: Table 2, EEG
  says: Covariance-oriented activations score over 99%, ReLU 91% and mean-oriented ones about 68%.
  standing: approximate
  checks: [eeg-ranking, eeg-relu-between]
