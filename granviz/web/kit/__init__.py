"""What every page is made of: regions, actions, choices, controls and markup."""
