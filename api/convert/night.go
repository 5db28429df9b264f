package convert

import (
	"lbs/api/lbsv1"
	"lbs/index/resource"
)

// Night reads a night, and checks only its date.
func Night(m *lbsv1.Night) (resource.Night, error) {
	if m.GetDate() == "" {
		return resource.Night{}, resource.Invalid("date", "is required")
	}
	date, err := resource.ParseDate(m.Date)
	if err != nil {
		return resource.Night{}, resource.Invalid("date", "%v", err)
	}
	return resource.Night{ID: m.Id, Date: date, Price: m.Price, Units: m.Units}, nil
}

// NightMessage undoes Night. It shares nothing with n but its id.
func NightMessage(n *resource.Night) *lbsv1.Night {
	m := &lbsv1.Night{Id: n.ID, Date: n.Date.String()}
	if n.Price != nil {
		m.Price = new(*n.Price)
	}
	if n.Units != nil {
		m.Units = new(*n.Units)
	}
	return m
}
