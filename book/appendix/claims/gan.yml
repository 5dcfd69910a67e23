- paper: seddik2019
  section: 1
  item: Kernel matrices of concentrated data
  says: Nonlinear kernel matrices of concentrated data behave as those of a Gaussian mixture, and have the same second-order expansion.
  standing: approximate
  checks: [gan-kernel-top, gan-kernel-bulk, gan-kernel-expansion]
- paper: seddik2019
  section: 1
  item: Only two moments matter
  says: For concentrated data, only means and covariances inform classification and regression.
  standing: approximate
  checks: [limits-converges, limits-scale-mixture, gan-ridge, limits-error-rates]
- paper: seddik2019
  section: 2
  item: Definition 1
  says: A vector is concentrated if each 1-Lipschitz function of it has a tail $Ce^{-ct^q}$. (The constants must not depend on the function or on $p$.)
  standing: corrected
  checks: [concentration-length-variance, concentration-mixture-widens, concentration-mixture-forms]
- paper: seddik2019
  section: 2
  item: Remark 1
  says: The standard Gaussian vector is concentrated, with $q = 2$.
  standing: reproduced
  checks: [concentration-gaussian-tails]
- paper: seddik2019
  section: 2
  item: Remark 2
  says: An $\ell$-Lipschitz map keeps concentration, with the tail stretched by $\ell$.
  standing: reproduced
  checks: [concentration-lipschitz, concentration-lipschitz-needed]
- paper: seddik2019
  section: 2
  item: The mixture of concentrated vectors
  says: The model asks that the whole data matrix be concentrated in the Frobenius norm.
  standing: reproduced
  checks: [concentration-matrix, concentration-form-mean, concentration-form-rate]
- paper: seddik2019
  section: 4
  item: Whitening
  says: Whitening makes a Gaussian vector's entries independent; concentrated vectors are free of that constraint.
  standing: reproduced
  checks: [gan-dependent]
- paper: seddik2019
  section: 4
  item: GAN images are concentrated
  says: A GAN makes realistic images by Lipschitz operations on a Gaussian vector, and spectral normalisation controls the constant.
  standing: reproduced
  checks: [gan-recognised, gan-variety, gan-bound-product, gan-jacobians]
- paper: seddik2019
  section: 4
  item: The hypotheses hold by construction
  says: Images from a spectrally normalised GAN satisfy the hypotheses of Proposition 1 by construction.
  standing: corrected
  checks: [gan-effective-dimension]
- paper: seddik2019
  section: 4
  item: Figure 1
  says: CNN features of generated digits 0, 1, 2 have the spectrum and leading eigenvectors of the matched Gaussian mixture ($p = 784$, $n = 500$).
  standing: approximate
  checks: [gan-figure1, gan-theory-cdf, gan-theory-spikes, gan-whole-spectrum]
- paper: seddik2019
  section: 4
  item: Figure 2
  says: The same holds for real MNIST test images.
  standing: approximate
  checks: [gan-figure2, gan-whole-spectrum, limits-small-eigenvalues]
- paper: seddik2019
  section: 5
  item: Performance can be predicted
  says: Treating such data as a Gaussian mixture predicts the performance of classifiers and regressors.
  standing: approximate
  checks: [gan-ridge, limits-error-rates]
