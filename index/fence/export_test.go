package fence

import "context"

// Settle judges the positions that have arrived, on a store that is not shared.
func (m *Monitor) Settle(ctx context.Context) error {
	for {
		if more, err := m.step(ctx, func() {}); !more || err != nil {
			return err
		}
	}
}
