package tile

import "lbs/internal/base/wire"

// PackMembers returns a tile's members, which are in order, as the store holds
// them. What the records themselves say is left out:
//
//	[ penalty(4) record ]…
func PackMembers(dst []byte, members []Member) []byte {
	for _, member := range members {
		dst = wire.AppendBytes(wire.AppendFloat32(dst, member.Penalty), member.Record)
	}
	return dst
}

// UnpackMembers returns the Members that were packed.
func UnpackMembers(packed []byte) ([]byte, error) {
	const usualCount = 32
	members := make([]Member, 0, usualCount)
	r := wire.NewReader(packed)
	for r.More() {
		member := Member{Penalty: r.Float32(), Record: r.Bytes()}
		if err := member.Record.Check(); err != nil {
			return nil, err
		}
		member.Spot = member.Record.Position().Spot()
		members = append(members, member)
	}
	return EncodeMembers(members), r.Err()
}
