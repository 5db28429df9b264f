package convert

import (
	"strings"

	"lbs/api/lbsv1"
	"lbs/index/store"
	"lbs/refresh"
)

// BatchMessage describes some rows of a dump.
func BatchMessage(batch refresh.Batch) *lbsv1.DumpStoreResponse {
	m := &lbsv1.DumpStoreResponse{Table: string(batch.Table)}
	for _, row := range batch.Rows {
		stored := &lbsv1.StoredRow{Key: []byte(row.Key), Expires: Timestamp(row.Expires)}
		for _, column := range row.Columns {
			stored.Columns = append(stored.Columns, &lbsv1.StoredColumn{Name: []byte(column.Name), Value: column.Value})
		}
		m.Rows = append(m.Rows, stored)
	}
	return m
}

// Batch undoes BatchMessage.
func Batch(m *lbsv1.DumpStoreResponse) refresh.Batch {
	batch := refresh.Batch{Table: store.Table(m.Table)}
	for _, stored := range m.Rows {
		row := store.Row{Key: string(stored.Key)}
		if stored.Expires != nil {
			row.Expires = stored.Expires.AsTime()
		}
		for _, column := range stored.Columns {
			row.Columns = append(row.Columns, store.Column{Name: string(column.Name), Value: column.Value})
		}
		batch.Rows = append(batch.Rows, row)
	}
	return batch
}

// CheckMessage describes a check.
func CheckMessage(report refresh.CheckReport) *lbsv1.CheckStoreResponse {
	m := &lbsv1.CheckStoreResponse{
		Rows: int64(report.Rows), Generation: report.Generation, Resources: int32(report.Resources), Changes: int32(report.Changes),
	}
	for _, problem := range report.Problems {
		m.Problems = append(m.Problems, strings.ToValidUTF8(problem, "?"))
	}
	return m
}
