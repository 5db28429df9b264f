package querylog

import "math"

// Rate is a share of some requests, with its 95% confidence interval.
type Rate struct {
	Count            int64
	Value, Low, High float64
}

// z is the normal distribution's 97.5th percentile.
const z = 1.959964

func (c *counts) sum(counter int) (total float64) {
	for i := range c {
		total += c[i][counter]
	}
	return total
}

// mean returns a counter's mean for each request, and the variance of that mean
// as the cohorts show it. One person's requests are alike, so it is often far
// more than that of independent requests. With under two cohorts it is 0.
func (c *counts) mean(counter int) (mean, variance float64) {
	n := c.sum(countRequests)
	mean = c.sum(counter) / n
	var squares float64
	for i := range c {
		off := c[i][counter] - mean*c[i][countRequests]
		squares += off * off
	}
	cohorts := float64(c.cohorts())
	if cohorts < 2 {
		return mean, 0
	}
	return mean, cohorts / (cohorts - 1) * squares / (n * n)
}

// rate gives Wilson's interval, for as many independent requests as would vary as much as these do.
func (c *counts) rate(counter int) Rate {
	n := c.sum(countRequests)
	if n == 0 {
		return Rate{High: 1}
	}
	p, variance := c.mean(counter)
	if variance > 0 {
		n = min(n, p*(1-p)/variance)
	}
	centre := p + z*z/(2*n)
	half := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	return Rate{Count: int64(c.sum(counter)), Value: p, Low: min(p, max(0, (centre-half)/scale)), High: max(p, min(1, (centre+half)/scale))}
}

// Lift is how far a figure is above another, as a share of that, with its 95% confidence interval.
type Lift struct{ Value, Low, High float64 }

// liftOver takes the logarithm of the ratio to be normal. It is nil if a side has nothing, or only one cohort.
func (c *counts) liftOver(control *counts, counter int) *Lift {
	var (
		means       [2]float64
		logVariance float64
	)
	for i, side := range []*counts{c, control} {
		mean, variance := side.mean(counter)
		if counter != sumRevenue {
			variance = max(variance, mean*(1-mean)/side.sum(countRequests))
		}
		if mean == 0 || side.cohorts() < 2 {
			return nil
		}
		means[i] = mean
		logVariance += variance / (mean * mean)
	}
	ratio := means[0] / means[1]
	spread := math.Exp(z * math.Sqrt(logVariance))
	return &Lift{Value: ratio - 1, Low: ratio/spread - 1, High: ratio*spread - 1}
}

func (c *counts) cohorts() (n int) {
	for i := range c {
		if c[i][countRequests] > 0 {
			n++
		}
	}
	return n
}
