package generation

// HasTotals is always true.
func (m *Manifest) HasTotals() bool { return true }

// TilingsOf returns the named tiling, if there is one.
func (m *Manifest) TilingsOf(name string) []*Tiling {
	if tiling := m.Tiling(name); tiling != nil {
		return []*Tiling{tiling}
	}
	return nil
}
