//! Moved to `backup::mcpbox`.
