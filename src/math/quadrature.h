/* Gauss-Legendre quadrature. */
#pragma once

/* Nodes and weights on 0..1 that integrate polynomials below degree 2 x count exactly. */
void gauss_legendre(int count, double *node, double *weight);
