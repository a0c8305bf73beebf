"""The default fill: several candidates, joined by weights measured on readings hidden for the purpose."""
