- paper: seddik2019
  section: 3
  item: Equations (1) and (2)
  says: The Gram matrix $G = X^\T X/p$ is the sum of class information, noise and cross terms.
  standing: reproduced
  checks: [gram-split, gram-cross-terms]
- paper: seddik2019
  section: 3
  item: Alignment of the eigenvectors
  says: When the means are far enough apart, the leading eigenvectors of $G$ align with the class indicators.
  standing: reproduced
  checks: [spikes-alignment]
- paper: seddik2019
  section: 3
  item: The threshold ζ
  says: The leading eigenvectors can detect the classes only if $\|M^\T M\|$ exceeds a threshold $\zeta$.
  standing: reproduced
  checks: [spikes-undetectable, spikes-equal-means]
- paper: seddik2019
  section: 3
  item: Proposition 1
  says: The mean of the resolvent of $G$ has a deterministic equivalent, in operator norm.
  standing: corrected
  checks:
    - gram-resolvent
    - gram-resolvent-rate
    - gram-printed
    - gram-printed-each
    - gram-large-means
    - gram-library
- paper: seddik2019
  section: 3
  item: Consequence (i)
  says: The proposition locates the eigenvalues of $G$.
  standing: reproduced
  checks: [gram-density, gram-identity-edges, gram-edges, spikes-location, spikes-library]
- paper: seddik2019
  section: 3
  item: Consequence (ii)
  says: It determines the threshold of detection.
  standing: reproduced
  checks: [spikes-threshold, spikes-location]
- paper: seddik2019
  section: 3
  item: Consequence (iii)
  says: It gives the content of the isolated eigenvectors.
  standing: reproduced
  checks: [spikes-rate, spikes-content, spikes-symmetric]
- paper: seddik2019
  section: 3
  item: Consequence (iv)
  says: It predicts the performance of spectral clustering, PCA and the LS-SVM.
  standing: reproduced
  checks: [spikes-clustering, spikes-k-means, spikes-digits, spikes-pca, spikes-ls-svm]
- paper: seddik2019
  section: 3
  item: Universality
  says: The spectrum of $G$ depends only on the classes' first two moments, and is that of a Gaussian mixture.
  standing: reproduced
  checks: [gram-resolvent, gram-density]
