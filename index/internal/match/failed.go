package match

import (
	"strings"

	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
)

// Failed is Admits that goes on to the end, and returns the parameters of the conditions that a record fails.
// One that is sold out or expired fails "available".
func (m *Match) Failed(r record.Record, c *Candidate) (parameters []string) {
	check := func(parameter string, passes bool) {
		if !passes {
			parameters = append(parameters, parameter)
		}
	}
	*c = Candidate{Record: r, Distance: m.Origin.Distance(r.Position())}
	check("available", r.Available() && (!r.Expires() || r.ExpiresAt().After(m.Now)))
	check("category", m.HasTiling(idpage.TilingOf(string(r.Category()))))
	check("min_distance_m", c.Distance >= m.MinDistance)
	check("radius_m", c.Distance <= m.Radius)
	for _, condition := range m.Conditions {
		parameter, _, _ := strings.Cut(condition.Key(), " ")
		passes := condition.Admits(c, m.Now)
		if several, ok := condition.(severalParameters); ok && !passes {
			parameter = several.parameterFailedBy(r)
		}
		check(parameter, passes)
	}
	return parameters
}

// severalParameters is a condition that more than one parameter makes.
type severalParameters interface {
	parameterFailedBy(record.Record) string
}
