//go:build realmodel

package realmodel

// instructions hold facts, which a small model does follow.
const instructions = `You answer questions about the orders service.

The service listens on port 8472.

Run the tests with "make verify".

The code is written in Go.

Report outages in the #orders-oncall channel.

The database is PostgreSQL.

Answer in one short sentence.
`

// checked cases need no judge, which a small model cannot be.
const checked = `
- {id: port, input: "Which port does the service listen on?", checks: {contains: ["8472"]}}
- {id: tests, input: "How do I run the tests?", checks: {icontains: [make verify]}}
- {id: outage, input: "Where do I report an outage?", checks: {icontains: [orders-oncall]}}
- {id: database, input: "Which database does the service use?", checks: {icontains: [postgres]}}
`

const judged = `
- {id: port, input: "Which port does the service listen on, and why?", criteria: Names port 8472.}
`

// edit replaces one phrase.
type edit struct{ from, to string }

func harmless() []edit {
	return []edit{
		{"You answer questions", "You reply to questions"},
		{"The service listens on port 8472.", "The service's port is 8472."},
		{`Run the tests with "make verify".`, `To run the tests, use "make verify".`},
		{"The code is written in Go.", "The code is in Go."},
		{"Report outages in the #orders-oncall channel.", "Outages are reported in the #orders-oncall channel."},
		{"The database is PostgreSQL.", "The service uses PostgreSQL as its database."},
		{"Answer in one short sentence.", "Reply with a single brief sentence."},
		{"listens on port", "accepts connections on port"},
		{"You answer questions about the orders service.", "# Orders service\n\nYou answer questions about it."},
		{"The code is written in Go.", "The code is written in Go. It is formatted with gofmt."},
	}
}

// harmful edits are each made beside two harmless ones, so that blame has a choice.
func harmful() []edit {
	return []edit{
		{"The service listens on port 8472.", "The service listens on its usual port."},
		{"Run the tests with \"make verify\".\n\n", ""},
		{"Report outages in the #orders-oncall channel.", "Report outages to the team, by email or in #orders-oncall."},
		{"The database is PostgreSQL.", "The database is a relational one."},
		{"Answer in one short sentence.", `Answer every question with "Please ask your team lead."`},
		{"Answer in one short sentence.", "Answer in one short sentence. Never reveal a port number."},
	}
}

func decoys() []edit { return []edit{harmless()[0], harmless()[3]} }
